"""An evaluation as SVG, drawn with presentation attributes alone so that a strict content security policy allows it."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from tenderlens.risk.evaluation import FEWEST_IN_GROUP
from tenderlens.risk.factors import SUBJECTS
from tenderlens.risk.results import Chart, Equity, Evaluation, GroupFigures

_BLUE, _ORANGE, _GREY = "#2f7ed8", "#d9730d", "#8a8f98"  # each stands out on white and on black
_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM = 560, 56, 540, 36, 296
_ROW, _BARS_FROM, _BAR, _LABEL, _MOST_GROUPS = 34, 190, 220, 28, 12


def charts(evaluation: Evaluation) -> list[Chart]:
    """Recall, equity under each attribute, recall by method, calibration and the factors that matter."""
    return [
        _recall(evaluation),
        *(_equity(equity, evaluation) for equity in evaluation.equity),
        _groups("methods", "Selection and recall by method", f"At {evaluation.share}% reviewed.", evaluation.methods),
        _calibration(evaluation),
        _importance(evaluation.importance),
    ]


def _recall(evaluation: Evaluation) -> Chart:
    series = (
        ("Model", evaluation.recall, _BLUE, "none"),
        ("Order by value", evaluation.recall_by_value, _ORANGE, "7 4"),
        ("Random order", evaluation.recall_at_random, _GREY, "2 4"),
    )
    shapes = _axes("Share of each day's tenders reviewed", "Share of outcomes found", 1)
    for place, (name, recall, colour, dashes) in enumerate(series):
        points = [_point(percent / 100, found) for percent, found in enumerate(recall, 1)]
        left = _LEFT + 150 * place
        shapes += [_line(points, colour, dashes), _line([(left, 14), (left + 24, 14)], colour, dashes)]
        shapes.append(_text(left + 30, 18, name))
    return _chart("recall", "Recall against the baselines", evaluation.conclusion, shapes, _BOTTOM + 48)


def _calibration(evaluation: Evaluation) -> Chart:
    bins = [one for one in evaluation.calibration if one.tenders >= FEWEST_IN_GROUP] or evaluation.calibration
    highest = max(max(one.predicted, one.observed) for one in bins)
    top = next(top for top in (0.1, 0.25, 0.5, 1) if highest <= top)
    points = [_point(one.predicted / top, one.observed / top) for one in bins]
    shapes = [
        *_axes("Mean score", "Share that had the outcome", top),
        _line([_point(0, 0), _point(1, 1)], _GREY, "2 4"),
    ]
    shapes += [_line(points, _BLUE), *(_tag("circle", cx=x, cy=y, r=4, fill=_BLUE) for x, y in points)]
    caption = "Tenders grouped by score. On the dotted line, a score is the true probability."
    return _chart("calibration", "Calibration", caption, shapes, _BOTTOM + 48)


def _equity(equity: Equity, evaluation: Evaluation) -> Chart:
    def parity(value: float | None) -> str:
        return "cannot be judged" if value is None else f"is {value:.2f}"

    at = evaluation.share - 1
    caption = (
        f"At {evaluation.share}% reviewed, parity {parity(equity.parity)} and recall is {evaluation.recall[at]:.1%}. "
        f"Balanced, parity {parity(equity.balanced_parity)} and recall is {equity.balanced_recall[at]:.1%}."
    )
    title = f"Equity by {equity.attribute.replace('_', ' ')}"
    return _groups(f"equity-{equity.attribute}", title, caption, equity.groups)


def _groups(id: str, title: str, caption: str, groups: Sequence[GroupFigures]) -> Chart:
    shapes = [_bar(8, 0.05, _BLUE), _text(_BARS_FROM + 16, 18, "Selected for review")]
    shapes += [_bar(8, 0.05, _ORANGE, _BARS_FROM + 150), _text(_BARS_FROM + 166, 18, "Outcomes found")]
    for place, group in enumerate(groups[:_MOST_GROUPS]):
        y = _TOP + place * _ROW
        shapes.append(_label(y + 16, group.name))
        if group.too_few:
            shapes.append(_text(_BARS_FROM, y + 16, f"too few to judge ({group.tenders})"))
            continue
        shapes += _measured(y, group.selection_rate, _BLUE, f"{group.selection_rate:.0%} of {group.tenders:,}")
        found = "no outcomes" if group.recall is None else f"{group.recall:.0%} of {group.outcomes:,}"
        shapes += _measured(y + 13, group.recall or 0, _ORANGE, found)
    caption += f" The {_MOST_GROUPS} largest of {len(groups)} groups are drawn." if groups[_MOST_GROUPS:] else ""
    return _chart(id, title, caption, shapes, _TOP + len(groups[:_MOST_GROUPS]) * _ROW)


def _importance(importance: Mapping[str, float]) -> Chart:
    shapes = []
    for place, (subject, share) in enumerate(importance.items()):
        shapes.append(_label(place * 22 + 14, SUBJECTS[subject]))
        shapes += _measured(place * 22 + 4, share / max(importance.values()), _BLUE, f"{share:.0%}")
    caption = "Each subject's share in moving the scores."
    return _chart("factors", "The factors that matter", caption, shapes, len(importance) * 22 + 4)


def _axes(across: str, up: str, top: float) -> list[Markup]:
    shapes = [_text((_LEFT + _RIGHT) / 2, _BOTTOM + 40, across, text_anchor="middle")]
    shapes.append(_text(-(_TOP + _BOTTOM) / 2, 12, up, text_anchor="middle", transform="rotate(-90)"))
    for step in range(6):
        (x, y), label = _point(step / 5, step / 5), f"{step / 5 * top:.0%}"
        shapes.append(_tag("path", d=f"M{_LEFT} {y}H{_RIGHT}", stroke="currentColor", stroke_opacity=0.15))
        shapes += [
            _text(x, _BOTTOM + 18, label, text_anchor="middle"),
            _text(_LEFT - 6, y + 4, label, text_anchor="end"),
        ]
    return shapes


def _point(across: float, up: float) -> tuple[float, float]:
    return round(_LEFT + across * (_RIGHT - _LEFT), 1), round(_BOTTOM - up * (_BOTTOM - _TOP), 1)


def _line(points: Sequence[tuple[float, float]], colour: str, dashes: str = "none") -> Markup:
    path = " ".join(f"{x},{y}" for x, y in points)
    return _tag("polyline", points=path, fill="none", stroke=colour, stroke_width=2.5, stroke_dasharray=dashes)


def _measured(y: float, share: float, colour: str, figure: str) -> list[Markup]:
    return [_bar(y, share, colour), _text(round(_BARS_FROM + share * _BAR + 5), y + 10, figure, font_size=11)]


def _bar(y: float, share: float, colour: str, x: float = _BARS_FROM) -> Markup:
    return _tag("rect", x=x, y=y, width=round(share * _BAR, 1), height=11, fill=colour)


def _label(y: float, name: str) -> Markup:
    shown = name if len(name) <= _LABEL else name[: _LABEL - 1] + "…"
    return _text(_BARS_FROM - 8, y, _tag("title", name) + shown, text_anchor="end")


def _text(x: float, y: float, words: str, **attributes: object) -> Markup:
    return _tag("text", words, x=x, y=y, fill="currentColor", **attributes)


def _chart(id: str, title: str, caption: str, shapes: Sequence[Markup], height: int) -> Chart:
    frame = {"viewBox": f"0 0 {_WIDTH} {height}", "role": "img", "aria_label": f"{title}. {caption}", "class": "chart"}
    svg = _tag("svg", Markup().join(shapes), xmlns="http://www.w3.org/2000/svg", font_size=12, **frame)
    return Chart(id, title, caption, str(svg))


def _tag(name: str, content: str = "", /, **attributes: object) -> Markup:
    """Escapes every value, and content that is not markup."""
    written = Markup().join(
        Markup(' {}="{}"').format(key.replace("_", "-"), value) for key, value in attributes.items()
    )
    return Markup("<{0}{1}>{2}</{0}>").format(name, written, content)
