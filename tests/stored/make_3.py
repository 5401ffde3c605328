"""Makes the stored models of format version 3, and their fits: python -m tests.stored.make_3

They hold every part that version 3 added, and are put together from the older stored models, with
no training. So their depth and their attributes have answers that are known beforehand.
"""

from pathlib import Path

import numpy as np

import pdmcore
from pdmcore import _core
from pdmcore.model.file import Contents, Exact, encode
from pdmcore.model.parts.attributes import Attribute
from pdmcore.model.parts.network import Convolution, operations_in
from support.scenes import box_of

STORED = Path(__file__).parent
NETWORK = "steps.0.network"

DEPTHS = np.linspace(-0.1, 0.2, 13)
"""What the network says of each point, as a share of its window's side."""

RIGHT_HAND_LOG_ODDS = 2.0
"""What it says of the first attribute. The second, "turn", is the pose's angle in degrees."""

_SLACK = 1e-4
_CASCADES_OWN = ("shape.", "orientations", "retries", "detector.")
_WITH_CUES = ("judge.", "presence.")


def contents_of(name):
    return Contents((STORED / f"{name}.pdm").read_bytes())


def extended(contents, kept, added):
    exact = {name: Exact(values) for name, values in kept.items()}
    return encode(exact | added, contents.kind, contents.about)


def constant_head(name, beside, values):
    """A head that reads what the head `beside` reads, and gives these values in every cell."""
    offsets = np.pad(values, (0, -len(values) % 8))
    return Convolution(
        input=beside.input,
        output=name,
        is_head=1,
        window=1,
        stride=1,
        weights=np.zeros((len(offsets), *beside.weights.shape[1:]), np.int8),
        scales=np.ones(len(offsets)),
        offsets=offsets,
    )


def copied_input(name, shape_input, gain, *, is_chance, mean):
    """An attribute that is `gain` times one of the shape's inputs, counted from the last."""
    n_modes, n_points, _ = contents_of("network_2").group("shape")["modes"].shape
    shape_weights = np.zeros((2, n_modes + 5))
    shape_weights[:, shape_input] = gain
    return Attribute(
        name=name,
        is_chance=is_chance,
        mean=mean,
        weights=np.zeros((2, n_points * _core.DESCRIPTOR_SIZE), np.int8),
        gains=np.zeros(2),
        shape_weights=shape_weights,
    )


def turn():
    return copied_input("turn", -5, np.degrees(1), is_chance=0, mean=7.0).tensors()


def cascade_file():
    cascade, asm = map(contents_of, ("cascade_2", "asm"))
    last = 1 + max(int(name.split(".")[0]) for name in cascade.group("steps"))
    refinement = {"patches": asm.group("steps.2.asm.patches"), "slack": _SLACK}
    added = {f"steps.{last}.refinement": refinement, "attributes": [turn()]}
    return extended(cascade, cascade.group(), added)


def network_file():
    network, cascade, asm = map(contents_of, ("network_2", "cascade_2", "asm"))
    kept = {name: one for name, one in network.group().items() if not name.startswith("judge.")}

    # The Cascade's judge and presence give no weight to the network's cues.
    judge, presence = cascade.group("judge.pointwise"), cascade.group("presence")
    judge["unit_weights"] = np.pad(judge["unit_weights"], [(0, 0), (0, 2 * _core.NETWORK_CUES)])
    presence["cue_weights"] = np.pad(presence["cue_weights"], (0, _core.NETWORK_CUES))

    operations = operations_in(network.group(NETWORK))
    log_odds = [RIGHT_HAND_LOG_ODDS, -RIGHT_HAND_LOG_ODDS]
    heads = (
        constant_head("depth", operations[-1], DEPTHS),
        constant_head("attributes", operations[-1], log_odds),
    )
    del kept[f"{NETWORK}.slack"]
    added = {
        NETWORK: {
            "operations": {at: one.tensors() for at, one in enumerate(heads, len(operations))},
            "attribute_count": 2,
            "slack": _SLACK,
            "refinements": [asm.group(f"steps.{level}.asm.patches") for level in (1, 2)],
        },
        "judge.pointwise": judge,
        "presence": presence,
        "attributes": [
            copied_input("right_hand", -2, 1, is_chance=1, mean=0.5).tensors(),
            turn(),
        ],
    }
    return extended(network, kept, added)


def staged_file():
    """The Network's step, and then those with which the Cascade tracks."""
    network, cascade = map(contents_of, ("network_3", "cascade_2"))
    kept = {name: one for name, one in cascade.group().items() if name.startswith(_CASCADES_OWN)}
    kept |= {name: one for name, one in network.group().items() if name.startswith(_WITH_CUES)}
    first = int(cascade.group()["tracking_step"])
    steps = [contents_of("network_2").group("steps.0")]
    while stage := cascade.group(f"steps.{first + len(steps) - 1}"):
        steps.append(stage)
    added = {
        "steps": list(map(Exact, steps)),
        "tracking_step": 1,
        "tracking": {name: Exact(cascade.group(name)) for name in ("judge", "presence")},
    }
    return extended(network, kept, added)


if __name__ == "__main__":
    for name, make in {
        "cascade": cascade_file,
        "network": network_file,
        "staged": staged_file,
    }.items():
        model = pdmcore.load(make())
        model.save(STORED / f"{name}_3.pdm")
        fit = model.fit(STORED / "hand.ppm", box_of(np.loadtxt(STORED / "hand.txt")))
        np.savetxt(STORED / f"{name}_3.txt", fit.points, "%.3f")
