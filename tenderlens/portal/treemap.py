"""A rectangle shared out by area, with neighbours in a list staying neighbours on the map."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple


class Tile(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    def inset(self, gap: float) -> "Tile":
        return Tile(self.x + gap, self.y + gap, max(self.width - 2 * gap, 0), max(self.height - 2 * gap, 0))


def tiles(areas: Sequence[float], whole: Tile) -> list[Tile]:
    """Halves the list by area and the rectangle across its longer side, again and again. Areas are positive."""
    if len(areas) < 2:
        return [whole] * len(areas)
    *sums, total = accumulate(areas)
    cut = min(range(len(sums)), key=lambda place: abs(sums[place] - total / 2))
    share, (x, y, width, height) = sums[cut] / total, whole
    if width > 2.8 * height:  # names fit wide tiles better than tall ones
        first, second = Tile(x, y, width * share, height), Tile(x + width * share, y, width * (1 - share), height)
    else:
        first, second = Tile(x, y, width, height * share), Tile(x, y + height * share, width, height * (1 - share))
    return tiles(areas[: cut + 1], first) + tiles(areas[cut + 1 :], second)
