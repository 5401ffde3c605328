"""What `pdmcore info` says of a trained model."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from pdmcore._base.wording import printable
from pdmcore.evaluation.report import ONE_SCENE, UNNAMED_UNIT
from pdmcore.fitters import AAM
from pdmcore.model.model import Model

# The keys of `model.training` under which each question's held-out figures are, and its title.
QUESTIONS = {"like_these": "pictures like these", "new_subject": "a new video or subject"}
UNMEASURED_SUBJECT = "not measured, which takes two groups or more, or footage of several videos"
# `model.training` repeats the stricter question's figures at its top level, under this prefix.
PREFIX = "held_out_"

# Facts by how they are shown.
SHARES = ("shape_variance", "found", "failures", "variance_share", "tolerance", "point_tolerance")
LENGTHS = ("found_error", "error", "median", "object_size")
UNSHOWN = ("limits_in_sigmas", "fingerprints")


def held_out_summary(training: Mapping[str, Any]) -> list[str]:
    """Lines on a model's error on pictures that it had not seen, for each question in turn."""
    lines = []
    for question, title in QUESTIONS.items():
        if figures := training.get(question):
            lines.append(f"{title} (held out: {printable(figures['held_out'])})")
            lines += [f"  {line}" for line in _figure_lines(figures)]
    if not lines:  # Models of formats 1 and 2 have one set of figures.
        figures = {name.removeprefix(PREFIX): value for name, value in training.items()}
        lines = [f"held out, {line}" for line in _figure_lines(figures)]
    elif not training.get("new_subject"):
        lines.append(f"{QUESTIONS['new_subject']}: {UNMEASURED_SUBJECT}")
    if training.get("one_scene"):
        lines.append(ONE_SCENE)
    return lines


def _figure_lines(figures: Mapping[str, Any]) -> Iterator[str]:
    """One question's figures: with no box, then from boxes."""

    def length(name: str) -> str:
        text = f"{figures[name]:.2f} px"
        if figures.get(f"{name}_scaled") is not None:
            unit = figures.get("scale_unit") or UNNAMED_UNIT
            text += f" ({figures[f'{name}_scaled']:.3g} {printable(unit)})"
        return text

    if figures.get("found") is not None:
        line = f"with no box: {figures['found']:.1%} found"
        if figures.get("found_error") is not None:
            line += f", with a mean error of {length('found_error')}"
        yield line
    yield (
        f"from boxes: mean {length('error')}, median {length('median')}, "
        f"on objects of {figures['object_size']:.0f} px; {figures['failures']:.1%} of fits failed"
    )
    if figures.get("variance_share") is not None:
        yield f"those fits have {figures['variance_share']:.0%} of the labels' shape variance"


def model_facts(model: Model) -> dict[str, Any]:
    """A trained model's kind, sizes and training record, as plain values for JSON."""
    shapes = model.shape_model
    facts = {
        "kind": model.kind,
        "points": model.n_points,
        "point_names": list(model.point_names) if model.point_names else None,
        "contours": [{"points": list(one.points), "closed": one.closed} for one in model.contours],
        "mirror": list(model.mirror) if model.mirror else None,
        "has_depth": model.has_depth,
        "attributes": list(model.attribute_names) or None,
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
    # The top-level held-out figures only repeat those of a question, so they are left out.
    asked = [name for question in QUESTIONS for name in facts.get(question) or ()]
    for name, value in facts.items():
        label = QUESTIONS.get(name, name.replace("_", " "))
        figure = name.removeprefix(PREFIX)
        if value is None or name in UNSHOWN or figure in asked:
            continue
        if isinstance(value, Mapping):
            prefix = "" if name == "training" else f"{label}: "
            yield from ((prefix + inner, text) for inner, text in fact_lines(value))
        elif name == "contours":
            yield label, str(len(value))
        elif name == "mirror":
            yield "mirror order", "yes"
        elif figure in SHARES:
            yield label, f"{value:.1%}"
        elif figure in LENGTHS:
            yield label, f"{value:.4g} px"
        else:
            yield label, _text(value)


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(_text, value))
    return f"{value:.4g}" if isinstance(value, float) else printable(str(value))
