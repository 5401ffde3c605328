"""Objects that bend, with the default `pdmcore.train` and no box.

python -m bench.network [hands] [reaching] [speed] [rounding] [--model HAND.pdm]

With no part named it runs the first three. `speed` can time a saved model of hand_palm.
"""

import argparse
import json
import resource
import time
import warnings
from functools import partial
from unittest import mock

import numpy as np

import pdmcore
from bench.clips import frames_of, has_bent_finger, is_right, reference_of
from bench.peers.mediapipe_peer import hand_frame_seconds
from bench.systems import Pdmcore, median_seconds, print_table
from pdmcore import _core
from pdmcore._base.progress import Monitor
from pdmcore.model.file import encode
from pdmcore.training.network import architecture
from pdmcore.training.examples.windows import ROUND_OBJECT, ExampleMaker
from pdmcore.training.network.quantising import Quantiser
from pdmcore.training.examples.sources import read_sources
from support.trials import CACHE, DATA

SURE = 0.9


def cached(name, make_data):
    """The default model of some data, which is trained once, and a note on that training."""
    path = CACHE / f"{Pdmcore(pdmcore.Network).key}-{name}.pdm"
    record = path.with_suffix(".json")
    if not record.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        data = make_data()
        begun = time.perf_counter()
        pdmcore.train(data).save(path)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        record.write_text(json.dumps(f"{time.perf_counter() - begun:.0f} s, {peak:.1f} GB"))
    model = pdmcore.load(path)
    note = f"{model.kind}, {json.loads(record.read_text())}, {path.stat().st_size / 1e6:.2f} MB"
    return model, note


def spaced_frames(count):
    return np.linspace(0, len(reference_of("hand_palm")) - 1, count).round().astype(int).tolist()


def hand_data(chosen):
    images = [frame.image for frame in frames_of("hand_palm") if frame.index in chosen]
    return pdmcore.Dataset(images, reference_of("hand_palm")[chosen, 0])


def hand_model(count):
    return cached(f"hand_palm-{count}", partial(hand_data, spaced_frames(count)))


def tracked(model, name, left_out=()):
    """For each frame that is not left out: a finger is bent, it is right, and its confidence."""
    tracker = pdmcore.Tracker(model)
    rows = []
    for frame, reference in zip(frames_of(name), reference_of(name)[:, 0], strict=True):
        track = next(iter(tracker.update(frame.image, frame.time)), None)
        if frame.index not in left_out:
            right = track is not None and is_right(track.points, reference)
            rows.append((has_bent_finger(reference), right, track.confidence if track else 0))
    return map(np.array, zip(*rows, strict=True))


def hands():
    rows = []
    for count, name in ((40, "hand_palm"), (40, "hand_back"), (10, "hand_palm")):
        model, note = hand_model(count)
        bent, right, confidence = tracked(
            model, name, spaced_frames(count) if name == "hand_palm" else ()
        )
        sure = confidence >= SURE
        shares = (
            right.mean(),
            right[bent].mean(),
            sure.mean(),
            (sure & ~right).sum() / max(sure.sum(), 1),
        )
        rows.append([count, name, *(f"{share:.1%}" for share in shares), note])
    print_table(["labels", "clip", "right", "of bent", "sure", "wrong of sure", "model"], rows)


def reaching():
    data = pdmcore.Dataset.load(DATA / "reaching")
    is_test = np.arange(len(data)) % 3 == 0
    model, note = cached("reaching", partial(data.subset, ~is_test))
    test = data.subset(is_test)
    images = [test.image(index) for index in range(len(test))]
    found = np.mean([len(model.find(image)) > 0 for image in images])
    fits = [model.find(image, min_confidence=0)[0] for image in images]
    errors = np.linalg.norm([fit.points for fit in fits] - test.shapes, axis=2)
    visibility = np.array([fit.visibility for fit in fits])
    auc = np.greater.outer(visibility[test.visible], visibility[~test.visible]).mean()
    row = [f"{found:.0%}", f"{np.nanmean(errors, axis=1).mean():.1f}", f"{auc:.3f}", note]
    print_table(["found", "error of the best guess, px", "visibility AUC", "model"], [row])


def speed(path=None):
    model = pdmcore.load(path) if path else hand_model(40)[0]
    tracker = pdmcore.Tracker(model)
    ours = []
    for frame in frames_of("hand_palm"):
        begun = time.perf_counter()
        tracker.update(frame.image, frame.time)
        ours.append(time.perf_counter() - begun)
    theirs = hand_frame_seconds(DATA / "clips" / "hand_palm.mp4")
    middle, worst = np.quantile(ours, [0.5, 0.99]) * 1e6
    ratio = np.median(theirs) / np.median(ours)
    print(f"A tracked frame: {middle:.0f} us, p99 {worst:.0f} us.")
    print(f"MediaPipe: {np.median(theirs) * 1e3:.1f} ms, {ratio:.0f} times as long.")
    print(
        f"The layers: {layer_products_per_second(model) / 1e9:.0f} billion multiply-adds a second."
    )


def layer_products_per_second(model):
    tensors = model._contents.group("steps.0.network")
    side = int(tensors["side"])
    products, sides = 0, []
    while f"layers.{len(sides)}.stride" in tensors:
        prefix = f"layers.{len(sides)}."
        side //= int(tensors[prefix + "stride"])
        products += tensors[prefix + "weights"].size * side**2
        if prefix + "joins" in tensors:
            side = sides[tensors[prefix + "joins"]]
        sides.append(side)
    crops = np.full((100, tensors["side"], tensors["side"], 4), 70, np.uint8)
    seconds = median_seconds(partial(_core.network_outputs, encode(tensors)), [crops] * 20)
    return products * len(crops) / seconds


def rounding():
    """The error of the bytes, and of the floats that they were rounded from, on new frames."""
    with mock.patch.object(
        Quantiser, "quantised", autospec=True, side_effect=Quantiser.quantised
    ) as quantised:
        model = pdmcore.Network.train(hand_data(spaced_frames(40)))
    quantiser, weights = quantised.call_args.args
    tensors = model._contents.group("steps.0.network")
    side = int(tensors["side"])
    others = hand_data([frame + 6 for frame in spaced_frames(40)[:-1]])
    batch = ExampleMaker(
        sources=read_sources(
            others, model.shape_model, side=side, whole_image=False, monitor=Monitor({})
        ),
        backgrounds=[others.image(0)],
        variety=ROUND_OBJECT,
        mirror=None,
        reflect=False,
        side=side,
        planes=int(tensors["planes"]),
    ).batch(1000, np.random.default_rng(0))

    def error(outputs):
        logs = np.asarray(outputs)[..., : model.n_points]
        heat = np.exp(logs - logs.max(axis=(1, 2), keepdims=True))
        axis = (np.arange(heat.shape[1]) + 0.5) / heat.shape[1] - 0.5
        cells = np.dstack(np.meshgrid(axis, axis))
        places = np.einsum("nyxp,yxd->npd", heat, cells) / heat.sum(axis=(1, 2))[..., None]
        return np.average(np.linalg.norm(places - batch.points, axis=2), weights=batch.placed)

    folded = quantiser.folded(weights)
    maps = architecture.hidden_maps(quantiser.plans, folded, batch.crops, lambda _, map_: map_)
    floats = error(architecture.head_output(folded[-1], maps[-1]))
    rounded = error(_core.network_outputs(encode(tensors), batch.crops))
    print(
        f"Error, of the window: floats {floats:.2%}, bytes {rounded:.2%}: {rounded / floats:.3f}."
    )
    return model


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=["hands", "reaching", "speed"])
    parser.add_argument("--model")
    arguments = parser.parse_args()
    parts = {part.__name__: part for part in (hands, reaching, rounding)}
    parts["speed"] = partial(speed, arguments.model)
    warnings.simplefilter("ignore", UserWarning)
    for name in arguments.parts:
        parts[name]()


if __name__ == "__main__":
    main()
