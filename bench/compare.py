"""pdmcore and its peers on the trials: the same folds and boxes, taking turns, on one thread.

python -m bench.compare [--sets lfpw hands] [--menpofit hands] [--output FOLDER]
"""

import argparse
import io
from collections import defaultdict
from contextlib import redirect_stdout
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure
from scipy import stats
from threadpoolctl import threadpool_limits

import pdmcore
from bench.peers.dlib_peer import Dlib
from bench.peers.menpofit_peer import Menpofit
from bench.systems import Pdmcore, print_table, ready, timed
from pdmcore import timing
from pdmcore.images import read_image
from support.trials import SETS, Trials

ROUNDS = 7
DOCS = Path(__file__).parent.parent / "docs"


def systems_for(name, menpofit):
    systems = [Pdmcore(pdmcore.Cascade)]
    if name == "lfpw":
        systems += [Pdmcore(pdmcore.Cascade, quality=quality) for quality in ("fast", "accurate")]
    systems += [Pdmcore(pdmcore.ASM), Pdmcore(pdmcore.AAM), Dlib("default"), Dlib("small")]
    return systems + [Menpofit(kind) for kind in ("ASM", "AAM", "patch AAM") if name in menpofit]


def measure_errors(trials, system, seconds):
    """A system's errors (images, starts) over all folds. menpofit is slow enough to time here."""
    errors = []
    for number, fold in enumerate(trials.folds):
        ready(system, trials, number)

        def fit(image, box):
            result, took = timed(system, system.arguments(image, box))
            if isinstance(system, Menpofit):
                seconds[system, "warm"].append(took)
            return system.points(result)

        errors.extend(trials.errors(fit, fold))
    return np.array(errors)


def measure_times(trials, systems, seconds):
    """Times the first fold's models in turn, in passes over the test images of all the folds."""
    paths = [path for fold in trials.folds for path in fold.test.image_paths]
    boxes = np.concatenate([fold.boxes for fold in trials.folds])
    images = list(map(read_image, paths))
    # Each image is prepared once, and a pass comes back to it only after all the others.
    prepared = {
        system: [
            ready(system, trials).arguments(i, b[0])[0] for i, b in zip(images, boxes, strict=True)
        ]
        for system in systems
    }
    best = timing.instruction_set()
    for turn in range(ROUNDS):
        for system in systems:
            calls = [
                system.arguments(image, box)
                for starts in boxes.swapaxes(0, 1)
                for image, box in zip(prepared[system], starts, strict=True)
            ]
            others = {"scalar", "avx2"} & set(timing.instruction_sets()) - {best}
            for isa in others if turn == 0 and isinstance(system, Pdmcore) else ():
                timing.use_instruction_set(isa)
                seconds[system, isa] += [timed(system, call)[1] for call in calls]
            timing.use_instruction_set(best)
            seconds[system, "warm"] += [timed(system, call)[1] for call in calls]
            for path, own in list(zip(paths, boxes, strict=True))[turn::ROUNDS]:
                seconds[system, "cold"].append(after_decoding(system, path.read_bytes(), own[0]))


def measure(trials, systems):
    errors, seconds = {}, defaultdict(list)
    for system in systems:
        try:
            errors[system] = measure_errors(trials, system, seconds)
        except RuntimeError as error:
            print(f"{system.name} is left out of {trials.name}: {error}\n")
    measure_times(trials, [one for one in errors if not isinstance(one, Menpofit)], seconds)
    return errors, seconds


_FRAME = cv2.imencode(".jpg", cv2.resize(pdmcore.synthetic.background(0), (1920, 1080)))[1]


def after_decoding(system, file, box):
    """The seconds of a fit once its image, and then a 1080p frame, have been through the caches."""
    arguments = system.arguments(cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR), box)
    cv2.imdecode(_FRAME, cv2.IMREAD_COLOR)
    return timed(system, arguments)[1]


def report(trials, errors, seconds):
    dlibs = [system for system in errors if isinstance(system, Dlib)]
    better = min(dlibs, key=lambda system: errors[system].mean())
    reference = np.median(seconds[dlibs[0], "warm"])
    others = [way for way in ("cold", "avx2", "scalar") if any(key[1] == way for key in seconds)]
    rows = []
    for system, own in errors.items():
        gaps = (own - errors[better]).mean(
            axis=1
        )  # paired by image, as its starts are not independent
        margin = stats.sem(gaps) * stats.t.ppf(0.975, len(gaps) - 1)
        warm = np.array(seconds[system, "warm"]) * 1e6
        rows.append(
            [
                system.name,
                trials.summary(own),
                "" if system is better else f"{gaps.mean():+.2f} ± {margin:.2f}",
                f"{np.median(warm):,.0f} / {np.quantile(warm, 0.99):,.0f}",
                f"{reference * 1e6 / np.median(warm):.3g}",
                *(
                    f"{np.median(seconds[system, way]) * 1e6:,.0f}"
                    if seconds.get((system, way))
                    else ""
                    for way in others
                ),
                f"{system.size / 1e6:.2f}",
                "" if isinstance(system, Menpofit) else f"{system.train_seconds:.0f}",
            ]
        )
    print(f"**{trials.name}** ({'% of the eye distance' if trials.percent_of else 'pixels'})\n")
    header = [
        "system",
        "error: mean / median / failed",
        f"less {better.name}",
        "µs: p50 / p99",
        "× dlib default",
    ]
    print_table([*header, *(f"µs {way}" for way in others), "MB", "training s"], rows)


def chart(results, path):
    figure = Figure(figsize=(10, 3.6 * -(-len(results) // 2)), layout="constrained")
    colours, marks = {}, {}
    for place, (trials, errors, seconds) in enumerate(results, 1):
        ax = figure.add_subplot(-(-len(results) // 2), 2, place, xscale="log", title=trials.name)
        for system, own in errors.items():
            point = np.median(seconds[system, "warm"]) * 1e6, own.mean()
            marker = "o" if isinstance(system, Pdmcore) else "s"
            colour = colours.setdefault(system.name, f"C{len(colours)}")
            marks[system.name] = ax.plot(*point, marker, color=colour, markersize=8)[0]
        ax.xaxis.set_major_formatter("{x:,.0f}")
        ax.xaxis.set_minor_formatter("")
        ax.set_xlim(20, max(2500, 2 * ax.get_xlim()[1]))
        ax.set(
            xlabel="µs a fit",
            ylabel="mean error, " + ("% of eye distance" if trials.percent_of else "px"),
        )
        ax.spines[["top", "right"]].set_visible(False)
    figure.legend(marks.values(), marks, loc="outside right center", frameon=False)
    figure.savefig(path, dpi=90)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument(
        "--menpofit", nargs="*", default=["hands"], help="the sets to run it on; it is slow"
    )
    parser.add_argument(
        "--output", type=Path, default=DOCS, help="the folder for trials.md and images/trials.png"
    )
    given = parser.parse_args()
    results = []
    for name in given.sets:
        trials = Trials(name)
        results.append((trials, *measure(trials, systems_for(name, given.menpofit))))
        report(*results[-1])
    with redirect_stdout(io.StringIO()) as page:
        print(
            f"# Results of the trials\n\nWritten by `make bench`, on {timing.instruction_set()}. "
            "[Benchmarks](benchmarks.md) gives the method and the machine.\n"
        )
        print("![Error against time](images/trials.png)\n")
        for result in results:
            report(*result)
    (given.output / "images").mkdir(parents=True, exist_ok=True)
    (given.output / "trials.md").write_text(page.getvalue().rstrip() + "\n")
    chart(results, given.output / "images" / "trials.png")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        main()
