"""The detector network, which finds objects at any angle and in any pose."""

from dataclasses import replace
from itertools import compress

import numpy as np

from pdmcore.model.parts.network import NetworkDetector
from pdmcore.training.architecture import Graph, GraphBuilder, head
from pdmcore.training.detectors.template import least_share
from pdmcore.training.examples.augmentation import Sometimes
from pdmcore.training.examples.batches import Curriculum
from pdmcore.training.examples.content import Occlude, SwapBackground
from pdmcore.training.examples.lighting import RELIGHT, blur_by_motion
from pdmcore.training.examples.masks import cut_out
from pdmcore.training.examples.sources import read_sources
from pdmcore.training.examples.tiles import OBJECT_CELLS, SIZE_STEP, TileSampler
from pdmcore.training.folds import FOLDS
from pdmcore.training.network.learner import Learner
from pdmcore.training.session import Session

_EXAMPLES_PER_PHOTO = 100
_EXAMPLE_RANGE = (24_000, 600_000)
_SHARE_OF_EXAMPLES = 0.25  # of those that the caller has asked for
_BACKGROUNDS = 400
_SOURCE_SIDE = 32  # of the crop that a source's resolution would suit
_TILE_SIDE = 128  # samples, in the core
_BORDER = OBJECT_CELLS // 2  # cells
_CELL_OUTPUTS = 7  # the core's detector lists them


def train_detector_network(session: Session) -> list[NetworkDetector]:
    """Each model's detector. The fold models all have the one that was set aside."""
    examples = int(np.clip(_EXAMPLES_PER_PHOTO * len(session.data), *_EXAMPLE_RANGE))
    if session.options.examples is not None:
        examples = round(_SHARE_OF_EXAMPLES * session.options.examples)
    with Learner(session, "detector", _graph(), examples) as learner:
        sampler = _sampler(session)
        seen = list(compress(sampler.sources, ~session.folds.set_aside))
        curriculum = Curriculum(
            without_held_out=replace(sampler, sources=seen).draw,
            everything=sampler.draw,
            finishing=sampler.draw,
        )
        network = learner.train(curriculum, "training the detector")
    return [
        NetworkDetector(
            side=_TILE_SIDE,
            planes=sampler.planes,
            border=_BORDER,
            object_cells=float(OBJECT_CELLS),
            size_step=SIZE_STEP,
            least_share=least_share(session),
            operations=operations,
        )
        for operations in [network.held_out] * FOLDS + [network.final]
    ]


def _graph() -> Graph:
    graph = GraphBuilder()
    graph.convolve(16, window=6, stride=4)
    graph.convolve(32, stride=2)
    graph.convolve(32)
    cells = graph.latest
    graph.convolve(48, stride=2)
    graph.convolve(48)
    graph.convolve(32, window=1)
    graph.add_to(cells)
    graph.convolve(32)
    return (*graph.operations, head("cells", graph.latest, _CELL_OUTPUTS))


def _sampler(session: Session) -> TileSampler:
    shape, workers = session.basis.model, session.workers
    sources = read_sources(
        session.data, shape, side=_SOURCE_SIDE, whole_image=False, workers=workers
    )
    backgrounds = session.examples.backgrounds.pool(_BACKGROUNDS, session.generator("tiles"))
    return TileSampler(
        sources=cut_out(sources, workers),
        backgrounds=backgrounds,
        augmentations=(
            Sometimes(0.6, SwapBackground(backgrounds)),
            Sometimes(0.2, Occlude(radius_range=(0.06, 0.2))),
            Sometimes(0.1, blur_by_motion),
            *RELIGHT,
        ),
        reflect=shape.reflect,
        is_symmetric=session.data.mirror is not None,
        planes=3 if session.examples.colour else 1,
    )
