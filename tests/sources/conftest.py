from tests.sources.replay import replay
from tests.sources.stores import kept

__all__ = ["kept", "replay"]
