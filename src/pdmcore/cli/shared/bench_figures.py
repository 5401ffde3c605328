"""The results of `pdmcore bench`, as a table, as JSON and as a chart."""

from typing import TYPE_CHECKING, Any

import numpy as np

from pdmcore._base.wording import printable
from pdmcore.cli.shared.bench_material import Material
from pdmcore.cli.shared.bench_measuring import Figures, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_TITLES = {"fit": "fit from a box", "find": "find", "track": "tracked frame"}
_MICROSECONDS = 1e6  # in a second


def as_json(result: Result, material: Material) -> dict[str, Any]:
    """The fit's figures lie at the top level. The others lie under "find" and "track"."""
    contender, fit = result.contender, result.figures["fit"]
    return {
        "name": contender.name,
        "model": contender.model.kind,
        "instruction_set": contender.instruction_set,
        "input": material.name,
        "fits_per_second": float(1 / fit.seconds.mean()),
        **_numbers(fit),
        **{work: _numbers(own) for work, own in result.figures.items() if work != "fit"},
    }


def _numbers(figures: Figures) -> dict[str, Any]:
    p50, p99, worst = (np.quantile(figures.seconds, [0.5, 0.99, 1]) * _MICROSECONDS).tolist()
    *steps, judging, detector = (figures.stages * _MICROSECONDS).tolist()
    return {
        "images": figures.pictures,
        "p50_microseconds": p50,
        "p99_microseconds": p99,
        "worst_microseconds": worst,
        "mean_microseconds": float(figures.seconds.mean()) * _MICROSECONDS,
        "error_pixels": figures.error,
        "lost": figures.lost,
        "step_microseconds": steps,
        "judging_microseconds": judging,
        "detector_microseconds": detector,
    }


def as_table(results: list[Result], material: Material) -> str:
    """A column for each model and instruction set."""
    contenders = [result.contender for result in results]
    rows = [
        ["", *(printable(one.name) for one in contenders)],
        ["", *(f"{one.model.kind}, {one.instruction_set}" for one in contenders)],
    ]
    for work, title in _TITLES.items():
        columns = [_cells(one.figures[work]) if work in one.figures else {} for one in results]
        if headings := max(columns, key=len):
            rows += [[""], [title]]
            rows += [[f"  {name}", *(own.get(name, "") for own in columns)] for name in headings]
    width = 2 + max(len(cell) for row in rows for cell in row[1:])
    lines = [f"{name:14}" + "".join(f"{cell:>{width}}" for cell in row) for name, *row in rows]
    labelled = "labelled" if material.labels else "unlabelled, so errors are not known"
    opening = f"{printable(material.name)}: {len(material.images)} pictures, {labelled}."
    units = "Times are microseconds on one thread, without decoding. Stages are means."
    return "\n".join([opening, units, "", *map(str.rstrip, lines)])


def _cells(figures: Figures) -> dict[str, str]:
    numbers = _numbers(figures)
    times = {name: numbers[f"{name}_microseconds"] for name in ("p50", "p99", "worst", "mean")}
    stages = {"detector": numbers["detector_microseconds"]} if figures.stages[-1] else {}
    stages |= {f"step {at}": time for at, time in enumerate(numbers["step_microseconds"], 1)}
    stages["judging"] = numbers["judging_microseconds"]
    return {
        **({} if figures.error is None else {"error, px": f"{figures.error:.2f}"}),
        "lost": f"{figures.lost} of {figures.pictures}",
        **{name: f"{time:,.0f}" for name, time in times.items()},
        **{f"  {name}": f"{time:,.1f}" for name, time in stages.items()},
    }


def draw(results: list[Result], material: Material) -> "Figure":
    """A chart for each kind of work. A line runs from the median time to the 99th percentile."""
    from matplotlib.figure import Figure

    works = [work for work in _TITLES if any(work in one.figures for one in results)]
    figure = Figure((1 + 3.6 * len(works), 4.2), layout="constrained")
    marks = {}
    for work, ax in zip(works, figure.subplots(1, len(works), squeeze=False)[0], strict=True):
        for number, result in enumerate(results):
            if (own := result.figures.get(work)) is None:
                continue
            fault = own.error if material.labels else 100 * own.lost / own.pictures
            times = np.quantile(own.seconds, [0.5, 0.99]) * _MICROSECONDS
            heights = np.full(2, fault, dtype=float)
            (marks[number],) = ax.plot(times, heights, "o-", color=f"C{number}", markevery=[0])
        ax.set(title=_TITLES[work], xlabel="µs: the median, to the 99th percentile")
        ax.set_ylabel("mean error, px" if material.labels else "pictures lost, %")
        ax.update_datalim([(0, 0), (0, 1)])
        ax.margins(0.08)
        ax.spines[["top", "right"]].set_visible(False)
    names = [f"{one.contender.name}, {one.contender.instruction_set}" for one in results]
    legend = figure.legend(
        marks.values(),
        list(map(printable, names)),
        loc="outside lower center",
        ncols=3,
        frameon=False,
    )
    for text in legend.get_texts():
        text.set_parse_math(False)
    return figure
