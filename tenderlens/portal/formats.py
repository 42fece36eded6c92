"""Numbers, amounts and dates as a reader of one language writes them."""

from datetime import date, datetime, timedelta
from math import log1p

from babel import Locale, dates, numbers

from tenderlens import moments
from tenderlens.moments import Moment

_CENTS_MATTER_BELOW, _LEAST_CHANCE = 1_000, 0.001


class Formats:
    def __init__(self, locale: str) -> None:
        self._locale = Locale.parse(locale)

    def number(self, value: float) -> str:
        return numbers.format_decimal(value, locale=self._locale)

    def percent(self, share: float, decimals: int = 0) -> str:
        return numbers.format_percent(round(share, 2 + decimals), locale=self._locale, decimal_quantization=False)

    def chance(self, score: float) -> str:
        """Never "0%", which would promise that it cannot happen."""
        return self.percent(score, 1) if score >= _LEAST_CHANCE else f"<{self.percent(_LEAST_CHANCE, 1)}"

    def money(self, value: float, currency: str) -> str:
        """The currency goes by its code, since a dollar sign means a different thing to each reader."""
        amount = numbers.format_decimal(
            value, "#,##0.00" if abs(value) < _CENTS_MATTER_BELOW and value % 1 else "#,##0", self._locale
        )
        parts = (currency, amount) if self._locale.language == "en" else (amount, currency)
        return "\N{NO-BREAK SPACE}".join(filter(None, parts))

    def day(self, when: Moment) -> str:
        return dates.format_date(date.fromisoformat(when[:10]), locale=self._locale)

    def period(self, name: str) -> str:
        """A year, a month or a day."""
        if name.count("-") == 1:
            return dates.format_date(date.fromisoformat(f"{name}-01"), "MMM y", self._locale)
        return self.day(name) if "-" in name else name

    def moment(self, when: Moment) -> str:
        """The time and its offset stay as published: a bidder must not have to undo a conversion."""
        if moments.is_bare(when):
            return self.day(when)
        offset = when[len("2031-06-12T18:00:00") :]
        zone = f" UTC{offset.replace('-', '−').removesuffix('+00:00')}" if offset else ""
        return f"{self.day(when)}, {when[11:16]}{zone}"

    def language_name(self, code: str) -> str:
        return str(self._locale.languages.get(code, code))


def days_left(deadline: Moment, now: int) -> int:
    """By the calendar where the deadline was set."""
    offset = datetime.fromisoformat(deadline).utcoffset() or timedelta()
    return moments.day(deadline) - (now + int(offset.total_seconds())) // moments.DAY


def along(value: float, least: float, most: float) -> float:
    """Where an amount lies between two others, in per cent of a logarithmic scale."""
    span = log1p(most) - log1p(least)
    return round(100 * (log1p(value) - log1p(least)) / span, 1) if span else 50


def plain(value: float | str | None) -> str:
    """An amount as a form's field takes it."""
    return "" if value is None else str(value).removesuffix(".0")
