"""The figures as Markdown, printed as they come."""

import statistics

from benchmarks.timing import FailedError, median, p99

GROWTH_SHOWN = 2


class Report:
    def __init__(self):
        self.failures = []
        self._medians = {}

    def begin(self, name, tenders, remark):
        self._set = self._medians[f"{name} ({tenders:,})"] = {}
        print(f"## {name}: {tenders:,} tenders\n\n{remark}\n", flush=True)

    def requests(self, title, rows):
        """Each row's first timing is shown apart, since it pays for whatever is loaded on first use."""
        rows, lines = self._succeeded(rows), []
        later = {name: timings[1:] or timings for name, timings in rows.items()}
        for name, timings in later.items():
            size, ratio = statistics.median(one.size for one in timings) / 1_000, self._ratio(name, later)
            lines.append([name, len(timings), rows[name][0].milliseconds, median(timings), p99(timings), ratio, size])
        table(title, ["Request", "Timed", "First, ms", "Median, ms", "99th, ms", "Against the first row", "kB"], lines)

    def commands(self, title, rows):
        rows = self._succeeded(rows)
        lines = [[name, len(some), median(some) / 1_000, self._ratio(name, rows)] for name, some in rows.items()]
        table(title, ["Command", "Timed", "Median, s", "Against the first row"], lines)

    def searches_during(self, rows):
        """Each row has the job's timing and those of the searches meanwhile."""
        rows = self._succeeded(rows)
        searches = {f"Search during {name}": timings for name, (_, timings) in rows.items()}
        idle, lines = next(iter(searches.values())), []
        for (name, (job, some)), row in zip(rows.items(), searches, strict=True):
            ratios = self._ratio(row, searches), p99(some) / p99(idle)
            slowest = max(some).milliseconds
            lines.append([name, job.milliseconds / 1_000, len(some), median(some), p99(some), slowest, *ratios])
        heads = ["Median, ms", "99th, ms", "Slowest, ms", "Median against idle", "99th against idle"]
        table("Searches during other work", ["During", "Which took, s", "Searches", *heads], lines)

    def beside(self, systems, rows):
        """Rows are keyed by feature and system. Ours is the first system."""
        rows, lines = self._succeeded(rows), []
        for feature in dict.fromkeys(feature for feature, _ in rows):
            ours, *peers = each = [rows.get((feature, system)) for system in systems]
            cells = [f"{_figure(median(some))}; {_figure(p99(some))}" if some else "" for some in each]
            best = min(map(median, filter(None, peers)), default=None)
            lines.append([feature, *cells, best / median(ours) if best and ours else ""])
        heads = [f"{system}: median; 99th, ms" for system in systems]
        table("Beside other servers", ["Feature", *heads, "The faster one's median over ours"], lines)

    def end(self):
        if len(self._medians) > 1:
            (small, before), *_, (large, after) = self._medians.items()
            lines = [[name, before[name], ms, ms / before[name]] for name, ms in after.items() if name in before]
            grown = sorted((line for line in lines if line[-1] >= GROWTH_SHOWN), key=lambda line: -line[-1])
            title = f"Medians that grew {GROWTH_SHOWN} times or more"
            table(title, ["", f"{small}, ms", f"{large}, ms", "Ratio"], grown, "##")
        if self.failures:
            print("## Failures\n", *(f"- {failure}" for failure in self.failures), sep="\n")

    def _ratio(self, name, rows):
        self._set[name] = median(rows[name])
        return self._set[name] / median(next(iter(rows.values())))

    def _succeeded(self, rows):
        self.failures += [f"{name}: {row}" for name, row in rows.items() if isinstance(row, FailedError)]
        return {name: row for name, row in rows.items() if not isinstance(row, FailedError)}


def table(title, heads, lines, level="###"):
    print(f"{level} {title}\n\n| {' | '.join(heads)} |\n|---|{'--:|' * (len(heads) - 1)}")
    for line in lines:
        print(f"| {' | '.join(map(_figure, line))} |")
    print(flush=True)


def _figure(value):
    if isinstance(value, float):
        return f"{value:,.{2 if value < 10 else 1 if value < 100 else 0}f}"
    return f"{value:,}" if isinstance(value, int) else value
