"""What `pdmcore info` says of a trained model."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

SHARES = ("shape_variance", "held_out_failures", "tolerance")
LENGTHS = ("held_out_error", "held_out_median", "object_size")


def model_facts(model: Any) -> dict[str, Any]:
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
    if model.kind == "aam":
        facts["texture_modes"] = len(model.appearance.texture_variances)
        facts["appearance_modes"] = len(model.appearance.variances)
    return facts | {"training": dict(model.training)}


def fact_lines(facts: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """The short form of each fact: a label and its value as text."""
    for name, value in facts.items():
        label = name.replace("_", " ")
        if value is None or name == "limits_in_sigmas":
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


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(_text, value))
    return f"{value:.4g}" if isinstance(value, float) else str(value)
