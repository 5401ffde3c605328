"""Thimm and Luettin

Each set has 30 splits at six sizes.
[The papers' page](../explanations/papers.md#thimm-and-luettin) compares the results with the
paper's findings.
"""

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import pdmcore
from experiments.tables import Table
from pdmcore.reports import plots
from support.trials import DATA, load_muct

LIPS = slice(48, 66)


def experiments():
    """Each set's name, data, training sizes and acceptable maximal error."""
    muct = load_muct()
    lips = muct.subset(~np.isnan(muct.shapes[:, LIPS]).any(axis=(1, 2)))
    lips = pdmcore.Dataset(None, lips.shapes[:, LIPS], groups=lips.groups)
    yield "lips", lips, [50, 100, 200, 500, 1500, 3300], 2.0
    yield "hands", pdmcore.Dataset.load(DATA / "hands"), 6, 10.0
    yield "skulls", pdmcore.Dataset.load(DATA / "shapes" / "ape_skulls"), 6, 6.0


def draw(path, study, limit, n_modes):
    """The counterparts of the paper's figures 6, 8, 13, 12 and 14."""
    figure = Figure((12, 6.2), layout="constrained")
    axes = figure.subplots(2, 3).ravel()
    plots.plot_error_curves(study, limit=limit, ax=axes[0])
    plots.plot_differences(study, ax=axes[1])
    plots.plot_limit_cost(study, ax=axes[2])
    plots.plot_histogram(study.distribution, 0, ax=axes[3])
    plots.plot_histogram(study.distribution, 1, ax=axes[4])
    plots.plot_ranges(study.distribution.first(n_modes), ax=axes[5])
    figure.savefig(path, dpi=90)
    Image.open(path).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(
        path, optimize=True
    )


def figures(data, study, limit):
    """A column of the table, by the names of its rows."""
    advice = study.advise(max_error=limit)
    k, usual = advice.n_modes, pdmcore.ShapeModel.train(data).n_modes
    counts = [row.argmax() if row.any() else "none" for row in study.max_error <= limit]
    errors, ranges, costs = study.max_error[-1], study.distribution.ranges[:k], study.limit_cost()
    gain = study.gain(k, more=len(data) // 2)
    return {
        "shapes": len(data),
        "acceptable maximal error": limit,
        "modes needed (training size)": ", ".join(map("{} ({})".format, counts, study.train_sizes)),
        "maximal error with those": f"{errors[k]:.2f} ± {study.interval()[-1, k]:.2f}",
        "its 95th percentile": f"{study.max_error_95[-1, k]:.2f}",
        "95% of the variance: modes, maximal error": f"{usual}, {errors[usual]:.2f}",
        "gain from half as many again": f"{gain.estimate:.2g} ({gain.low:.2g} to {gain.high:.2g})",
        "verdict": advice.verdict,
        "observed range of mode 2, in σ": "{:.1f} to {:.1f}".format(*ranges[1]),
        "chosen modes that pass ±3σ": f"{(abs(ranges).max(axis=1) > 3).sum()} of {k}",
        "cost of ±3σ: at that count, at worst": f"{costs[k]:.2f}, {costs.max():.2f}",
    }


def check_gain(data, n_modes, have, draws=20):
    """Predicts from `have` shapes what twice as many bring, and compares with the whole set."""
    sizes = [have, 2 * have]
    truth = pdmcore.estimate_model_error(data.shapes, train_sizes=sizes).differences()[0, n_modes]
    rng = np.random.default_rng(0)
    subsets = (data.shapes[rng.choice(len(data), have, replace=False)] for _ in range(draws))
    gains = [pdmcore.estimate_model_error(some).gain(n_modes, more=have) for some in subsets]
    estimate = np.median([gain.estimate for gain in gains])
    within = sum(gain.low <= truth <= gain.high for gain in gains)
    return Table(
        f"The gain from {have} lips to {2 * have} at {n_modes} modes, as random sets foretell it:",
        ["real", "median forecast", "bounds that hold the truth"],
        [[f"{truth:.3f}", f"{estimate:.3f}", f"{within} of {draws}"]],
    )


def run(options):
    columns = {}
    for name, data, sizes, limit in experiments():
        study = pdmcore.estimate_model_error(data, train_sizes=sizes)
        n_modes = study.advise(max_error=limit).n_modes
        columns[name] = figures(data, study, limit)
        if options.charts:
            draw(options.charts / f"model-error-{name}.png", study, limit, n_modes)
        if name == "lips":
            forecast = check_gain(data, n_modes, 50)
    rows = [[row, *(own[row] for own in columns.values())] for row in columns["lips"]]
    yield Table("In pixels, or millimetres for the skulls:", ["", *columns], rows)
    yield forecast
