"""Training the active appearance model."""

from dataclasses import dataclass

import numpy as np

from pdmcore.dataset import Dataset
from pdmcore.model_file import Tensors
from pdmcore.progress import progress_bar
from pdmcore.train.appearance import AppearanceModels
from pdmcore.train.assembly import Search, assemble
from pdmcore.train.descent import Descent
from pdmcore.train.session import Session
from pdmcore.train.space import transformed
from pdmcore.train.textures import CHANNELS, Mesh, Texture
from pdmcore.training_options import Options

# The learned search; chosen on splits of the trials' training images. See `cascade.Budget`.
_STAGES, _REPEATS = 5, 1
_EXAMPLES, _STARTS = (600, 3000), 6000
_WIDTHS, _SAMPLES_PER_ERROR = (26, 130), 2.0
_FEATURES, _RANK = 1600, 40
# In samples: how far a texture reaches outside the mesh, so that it sees both sides of an outline;
# and how far apart its pixels are. A gradient pixel pools the samples round it.
_BAND = 3.5
_SPACING = {"grey": 1.5, "colour": 1.5, "gradient": 3.0}

# The search over the combined parameters: its levels, and the paper's ten iterations at each.
_COARSEST_PIXELS, _LEVEL_RATIO, _ITERATIONS = 120, 3.5, 10
_LEVEL_BAND = 2.5  # texture pixels


@dataclass(frozen=True)
class Plan:
    """The options of `AAM.train`."""

    texture: str
    texture_pixels: int
    texture_variance: float
    appearance_variance: float
    search: str
    refine: int


def train(data: Dataset, options: Options, plan: Plan) -> bytes:
    """The model file of an AAM."""
    colour = plan.texture in ("auto", "colour")
    session = Session(
        data, options, examples=int(np.clip(4 * len(data), *_EXAMPLES)), colour=colour
    )
    mesh = Mesh(session)
    kind = plan.texture if not colour else "colour" if session.examples.colour else "grey"
    models = AppearanceModels(
        session,
        mesh.texture_of(kind, plan.texture_pixels),
        plan.texture_variance,
        plan.appearance_variance,
    )
    searched = "gradient" if (plan.texture, plan.search) == ("auto", "learned") else kind
    if plan.search == "learned":
        steps, finest = _learned_steps(session, mesh, searched)
        tracking_step = _STAGES - 1
    else:
        count = max(
            1, round(np.log(plan.texture_pixels / _COARSEST_PIXELS) / np.log(_LEVEL_RATIO)) + 1
        )
        spacings = np.sqrt(
            mesh.area / np.geomspace(plan.texture_pixels, _COARSEST_PIXELS, count)[::-1]
        )
        levels = [
            mesh.texture(kind, spacing, _LEVEL_BAND * spacing) for spacing in spacings.tolist()
        ]
        steps, finest = models.search_steps(levels, _ITERATIONS), levels[-1].tensors["scale"]
        tracking_step = max(0, count - 2)
    if plan.refine:
        for version, step in zip(steps, models.refining_steps(plan.refine), strict=True):
            version.append(step)
    facts = {"search": plan.search, "texture": kind, "texture_pixels": len(models.texture.pixels)}
    reads_colour = searched == "colour" or (kind == "colour" and plan.refine > 0)
    return assemble(
        session,
        Search(
            "aam",
            steps,
            tracking_step,
            finest,
            reads_colour,
            facts,
            {"appearance": models.tensors()},
        ),
    )


def _learned_steps(session: Session, mesh: Mesh, kind: str) -> tuple[list[list[Tensors]], float]:
    descent = Descent(session, max(_STARTS, 4 * len(session.examples)))
    for stage in progress_bar(range(_STAGES + _REPEATS), "training", session.options.progress):
        if stage < _STAGES:
            scale = descent.next_scale(_SAMPLES_PER_ERROR, _WIDTHS)
            texture = mesh.texture(kind, _SPACING[kind] / scale, _BAND / scale, scale)
            texture = _most_telling(session, texture, _FEATURES // CHANNELS[kind])
        descent.add_stage(texture.tensors, most_rank=_RANK, most_inputs=_FEATURES)
    return descent.finish(), scale


def _most_telling(session: Session, texture: Texture, count: int) -> Texture:
    """The pixels at which the mean texture changes most when the shape slips: its steady edges."""
    if len(texture.pixels) <= count:
        return texture
    examples, space = session.examples, session.detailed
    chosen = examples.pick(100)
    slips = np.array([1, -1, 1j, -1j]) * texture.spacing / 2
    states = np.stack(
        [transformed(space.states(examples.points[chosen]), 1, slip) for slip in slips], axis=1
    )
    sampler, scale = space.sampler(texture=texture.tensors), texture.tensors["scale"]
    mean = examples.measure(
        sampler.texture,
        states,
        scale,
        3 * _BAND / scale,
        chosen,
        colour=texture.tensors["channels"] == 3,
    ).mean(axis=0)
    change = np.square(mean[::2] - mean[1::2]).reshape(-1, len(texture.pixels)).sum(axis=0)
    # Some are drawn with less regard to strength, so that faint parts of the object keep a say.
    return texture.subset(np.sort(np.argsort(-change * session.rng.random(len(change)))[:count]))
