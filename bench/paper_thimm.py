"""Thimm and Luettin's experiments, repeated on lips, hands and skulls.

`python -m bench.paper_thimm` prints the figures of docs/papers.md and redraws its charts.
"""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import pdmcore
from pdmcore.reports import plots
from support.trials import DATA

IMAGES = Path(__file__).parent.parent / "docs" / "images"
LIPS = slice(48, 66)


def load_muct():
    """MUCT's faces, grouped by subject."""
    return pdmcore.Dataset.load(
        DATA / "shapes" / "muct.csv", missing=0, groups=lambda name: name[1:4]
    )


def experiments():
    """Each set's name, data, training sizes and acceptable maximal error."""
    muct = load_muct()
    lips = muct.subset(~np.isnan(muct.shapes[:, LIPS]).any(axis=(1, 2)))
    lips = pdmcore.Dataset(None, lips.shapes[:, LIPS], groups=lips.groups)
    yield "lips", lips, [50, 100, 200, 500, 1500, 3300], 2.0
    yield "hands", pdmcore.Dataset.load(DATA / "hands"), 6, 10.0
    yield "skulls", pdmcore.Dataset.load(DATA / "shapes" / "ape_skulls"), 6, 6.0


def draw(name, study, limit, n_modes):
    """The counterparts of the paper's figures 6, 8, 13, 12 and 14."""
    figure = Figure((12, 6.2), layout="constrained")
    axes = figure.subplots(2, 3).ravel()
    plots.plot_error_curves(study, limit=limit, ax=axes[0])
    plots.plot_differences(study, ax=axes[1])
    plots.plot_limit_cost(study, ax=axes[2])
    plots.plot_histogram(study.distribution, 0, ax=axes[3])
    plots.plot_histogram(study.distribution, 1, ax=axes[4])
    plots.plot_ranges(study.distribution.first(n_modes), ax=axes[5])
    path = IMAGES / f"model-error-{name}.png"
    figure.savefig(path, dpi=90)
    Image.open(path).convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(
        path, optimize=True
    )


def describe(name, data, study, limit):
    advice = study.advise(max_error=limit)
    k = advice.n_modes
    enough = study.max_error <= limit
    counts = [int(row.argmax()) if row.any() else None for row in enough]
    usual = pdmcore.ShapeModel.train(data).n_modes
    ranges = study.distribution.ranges[:k]
    print(f"{name}: {len(data)} shapes. {advice}")
    print(f"  modes by training size: {dict(zip(study.train_sizes.tolist(), counts, strict=True))}")
    print(f"  95% of the variance: {usual} modes, maximal error {study.max_error[-1, usual]:.2f}")
    print(f"  at {k} modes: ± {study.interval()[-1, k]:.3f}, p95 {study.max_error_95[-1, k]:.2f}")
    print(f"  observed range of modes 1 and 2: {ranges[:2].round(1).tolist()}")
    print(f"  modes that pass ±3σ: {(abs(ranges).max(axis=1) > 3).sum()} of {k}")
    print(f"  cost of ±3σ: {study.limit_cost()[k]:.3f}, at most {study.limit_cost().max():.3f}")
    draw(name, study, limit, k)


def check_gain(data, n_modes, have, draws=20):
    """Predicts from `have` shapes what twice as many bring, and compares with the whole set."""
    sizes = [have, 2 * have]
    truth = pdmcore.estimate_model_error(data.shapes, train_sizes=sizes).differences()[0, n_modes]
    rng = np.random.default_rng(0)
    subsets = (data.shapes[rng.choice(len(data), have, replace=False)] for _ in range(draws))
    gains = [pdmcore.estimate_model_error(some).gain(n_modes, more=have) for some in subsets]
    print(
        f"  {have} to {2 * have} shapes at {n_modes} modes: real gain {truth:.3f}, median estimate "
        f"{np.median([gain.estimate for gain in gains]):.3f}, within the bounds in "
        f"{sum(gain.low <= truth <= gain.high for gain in gains)} of {draws}"
    )


def main():
    for name, data, sizes, limit in experiments():
        study = pdmcore.estimate_model_error(data, train_sizes=sizes)
        describe(name, data, study, limit)
        if name == "lips":
            check_gain(data, study.modes_for(max_error=limit), 50)


if __name__ == "__main__":
    main()
