"""A model's evaluation as one HTML file that needs no other."""

from pathlib import Path

from jinja2 import Environment, StrictUndefined

from tenderlens.risk.charts import charts
from tenderlens.risk.results import NOTICE, ExperimentResult, ModelCard


def report(card: ModelCard, experiment: ExperimentResult | None = None) -> str:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters["percent"] = lambda share: "–" if share is None else f"{share:.1%}"
    environment.filters["ratio"] = lambda ratio: "–" if ratio is None else f"{ratio:.2f}"
    template = environment.from_string(Path(__file__).with_name("report.html").read_text("utf-8"))
    drawn = {chart.id: chart for chart in charts(card.evaluation)} if card.evaluation else {}
    return template.render(card=card, tested=card.evaluation, charts=drawn, experiment=experiment, notice=NOTICE)
