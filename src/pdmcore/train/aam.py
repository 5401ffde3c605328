"""Training the active appearance model."""

from dataclasses import dataclass

import numpy as np

from pdmcore.progress import progress_bar
from pdmcore.train.appearance import AppearanceModels
from pdmcore.train.assembly import Search, assemble
from pdmcore.train.descent import Descent
from pdmcore.train.session import Session
from pdmcore.train.textures import CHANNELS, Mesh

STAGES = 8
STARTS = 6000
FEATURES = 1800
KAPPA = 2.0
WIDTHS = (20, 140)
BAND = 4
SPACING = 3.0
_COARSEST_PIXELS = 120
_ITERATIONS = 10


@dataclass(frozen=True)
class Plan:
    """The options of `AAM.train`."""

    texture: str
    texture_pixels: int
    texture_variance: float
    appearance_variance: float
    search: str
    refine: int


def train(data, options, plan):
    session = Session(data, options, examples=1000, colour=plan.texture in ("auto", "colour"))
    return assemble(session, train_search(session, **vars(plan)))


def train_search(
    session: Session,
    *,
    texture: str,
    texture_pixels: int,
    texture_variance: float,
    appearance_variance: float,
    search: str,
    refine: int,
) -> Search:
    mesh = Mesh(session)
    levels = "colour" if session.examples.colour else "grey"
    modelled = levels if texture in ("auto", "colour") else texture
    models = AppearanceModels(session, mesh.texture_of(modelled, texture_pixels), texture_variance, appearance_variance)
    if search == "learned":
        steps, finest = _learned_steps(session, mesh, "gradient" if texture == "auto" else modelled)
    else:
        count = max(1, round(np.log(texture_pixels / _COARSEST_PIXELS) / np.log(3.5)) + 1)
        spacings = np.sqrt(mesh.area / np.geomspace(texture_pixels, _COARSEST_PIXELS, count)[::-1])
        textures = [mesh.texture(modelled, spacing, 2.5 * spacing) for spacing in spacings.tolist()]
        steps, finest = models.search_steps(textures, _ITERATIONS), textures[-1].tensors["scale"]
    tracking_step = max(0, len(steps[0]) - 2)
    if refine:
        for version, step in zip(steps, models.refining_steps(refine), strict=True):
            version.append(step)
    facts = {"search": search, "texture": texture, "texture_pixels": len(models.texture.pixels)}
    return Search("aam", steps, tracking_step, finest, modelled == "colour" and (texture != "auto" or search != "learned" or refine > 0), facts, {"appearance": models.tensors()})


def _learned_steps(session: Session, mesh: Mesh, kind: str):
    space = session.space
    descent = Descent(session, STARTS)
    width = 0.0
    for _ in progress_bar(range(STAGES), "training stages", session.options.progress):
        wanted = float(np.clip(KAPPA / np.median(descent.errors()), *WIDTHS))
        width = width if wanted < 1.12 * width else wanted
        scale = width / space.extent
        texture = mesh.texture(kind, (SPACING if kind == "gradient" else 1.5) / scale, BAND / scale, scale)
        if len(texture.pixels) * CHANNELS[kind] > FEATURES:
            texture = mesh.texture_of(kind, FEATURES / CHANNELS[kind], BAND / scale, scale)
        if kind != "gradient":
            texture.tensors["scale"] = 1 / texture.spacing
        descent.add_stage([texture.tensors], most_rank=40, most_inputs=FEATURES)
    return descent.steps, scale
