"""What `pdmcore info` says of a trained model."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from pdmcore.evaluation.report import ONE_SCENE, UNNAMED_UNIT
from pdmcore.fitters import AAM
from pdmcore.model.model import Model

# Facts by how they are shown.
SHARES = ("shape_variance", "held_out_found", "held_out_failures", "tolerance", "point_tolerance")
LENGTHS = ("held_out_found_error", "held_out_error", "held_out_median", "object_size")
UNSHOWN = ("limits_in_sigmas", "fingerprints")


def held_out_summary(training: Mapping[str, Any]) -> list[str]:
    """Lines on a model's error on pictures that it had not seen: with no box, then from boxes."""

    def length(name: str) -> str:
        text = f"{training[name]:.2f} px"
        if training.get(f"{name}_scaled") is not None:
            unit = training.get("scale_unit") or UNNAMED_UNIT
            text += f" ({training[f'{name}_scaled']:.3g} {unit})"
        return text

    lines = []
    if training.get("held_out_found") is not None:
        line = f"held out, with no box: {training['held_out_found']:.1%} found"
        if training.get("held_out_found_error") is not None:
            line += f", with a mean error of {length('held_out_found_error')}"
        lines.append(line)
    lines.append(
        f"held out, from boxes: mean {length('held_out_error')}, "
        f"median {length('held_out_median')}, on objects of {training['object_size']:.0f} px; "
        f"{training['held_out_failures']:.1%} of fits failed"
    )
    if training.get("one_scene"):
        lines.append(ONE_SCENE)
    return lines


def model_facts(model: Model) -> dict[str, Any]:
    """A trained model's kind, sizes and training record, as plain values for JSON."""
    shapes = model.shape_model
    facts = {
        "kind": model.kind,
        "points": model.n_points,
        "point_names": list(model.point_names) if model.point_names else None,
        "contours": [{"points": list(one.points), "closed": one.closed} for one in model.contours],
        "mirror": list(model.mirror) if model.mirror else None,
        "shape_modes": shapes.n_modes,
        "shape_variance": float(shapes.compactness[-1]),
        "restriction": shapes.restriction,
        "limits_in_sigmas": (shapes.limits / np.sqrt(shapes.variances)[:, None]).tolist(),
        "either_handedness": shapes.reflect,
    }
    if isinstance(model, AAM):
        facts["texture_modes"] = len(model.appearance.texture_variances)
        facts["appearance_modes"] = len(model.appearance.variances)
    return facts | {"training": dict(model.training)}


def fact_lines(facts: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The short form of each fact: a label and its value as text."""
    for name, value in facts.items():
        label = name.replace("_", " ")
        if value is None or name in UNSHOWN:
            continue
        if isinstance(value, Mapping):
            prefix = "" if name == "training" else f"{label}: "
            yield from ((prefix + inner, text) for inner, text in fact_lines(value))
        elif name == "contours":
            yield label, str(len(value))
        elif name == "mirror":
            yield "mirror order", "yes"
        elif name in SHARES:
            yield label, f"{value:.1%}"
        elif name in LENGTHS:
            yield label, f"{value:.4g} px"
        else:
            yield label, _text(value)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(_text, value))
    return f"{value:.4g}" if isinstance(value, float) else str(value)
