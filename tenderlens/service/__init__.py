"""One installation, as Python sees it. The API, the portal and the command line all call this."""

from tenderlens.service.lens import Health, Tenderlens
from tenderlens.service.views import TenderView

__all__ = ["Health", "TenderView", "Tenderlens"]
