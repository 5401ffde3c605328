"""The detector network, which finds objects at any angle and in any pose."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from pdmcore.model.parts.network import NetworkDetector, Operation
from pdmcore.training.architecture import Graph, GraphBuilder, head, trunk_of
from pdmcore.training.detectors.template import least_share
from pdmcore.training.examples.augmentation import Augmentation, Sometimes
from pdmcore.training.examples.batches import Curriculum
from pdmcore.training.examples.content import Occlude, SwapBackground, cut_by_edge
from pdmcore.training.examples.lighting import RELIGHT, blur_by_motion
from pdmcore.training.examples.masks import cut_out
from pdmcore.training.examples.sources import read_sources
from pdmcore.training.examples.tiles import OBJECT_CELLS, SIZE_STEP, TileSampler
from pdmcore.training.folds import FOLDS
from pdmcore.training.network.learner import Learner
from pdmcore.training.session import Session

_EXAMPLES_PER_PHOTO = 100
_EXAMPLE_RANGE = (24_000, 600_000)
_SHARE_OF_EXAMPLES = 0.5  # of those that the caller has asked for
_BACKGROUNDS = 400
_VARIED_FROM = 4000  # from this many photos on, backgrounds are varied enough without swapping
_USUAL_WIDTHS = (16, 32, 48)  # channels at a quarter, an eighth and a sixteenth of the resolution
_WIDE_WIDTHS = (24, 40, 96)  # for a wide fitter; twice the work of the usual widths
_SOURCE_SIDE = 32  # of the crop that a source's resolution would suit
_TILE_SIDE = 128  # samples, in the core
_BORDER = OBJECT_CELLS // 2  # cells
_CELL_OUTPUTS = 7  # the core's detector lists them


def train_detector_network(
    session: Session, *, fitter_width: int = 0, start: Sequence[Operation] = ()
) -> list[NetworkDetector]:
    """Each model's detector. The fold models all share the network as it was half-way through.

    Args:
        fitter_width: the most channels of the network that fits. What needs a wide network to be
            fitted needs a wide one to be found.
        start: another detector, which gives the layers and their first weights.
    """
    widths = _WIDE_WIDTHS if fitter_width >= max(_WIDE_WIDTHS) else _USUAL_WIDTHS
    trunk = trunk_of(start) or _trunk(*widths)
    graph = (*trunk, head("cells", trunk[-1].output, _CELL_OUTPUTS))
    examples = int(np.clip(_EXAMPLES_PER_PHOTO * len(session.data), *_EXAMPLE_RANGE))
    if session.options.examples is not None:
        examples = min(round(_SHARE_OF_EXAMPLES * session.options.examples), max(_EXAMPLE_RANGE))
    with Learner(session, "detector", graph, examples) as learner:
        sampler = _sampler(session)
        seen = list(compress(sampler.sources, ~session.folds.set_aside))
        curriculum = Curriculum(
            without_held_out=replace(sampler, sources=seen).draw,
            everything=sampler.draw,
            finishing=sampler.draw,
        )
        network = learner.train(curriculum, "training the detector", start)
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


def _trunk(first: int, fine: int, coarse: int) -> Graph:
    graph = GraphBuilder()
    graph.convolve(first, window=6, stride=4)
    graph.convolve(fine, stride=2)
    graph.convolve(fine)
    cells = graph.latest
    graph.convolve(coarse, stride=2)
    graph.convolve(coarse)
    graph.convolve(fine, window=1)
    graph.add_to(cells)
    graph.convolve(fine)
    return graph.operations


def _sampler(session: Session) -> TileSampler:
    shape, workers = session.basis.model, session.workers
    sources = read_sources(
        session.data, shape, side=_SOURCE_SIDE, whole_image=False, workers=workers
    )
    backgrounds = session.examples.backgrounds.pool(_BACKGROUNDS, session.generator("tiles"))
    swaps: list[Augmentation] = []
    if len(sources) < _VARIED_FROM:
        sources, swaps = cut_out(sources, workers), [Sometimes(0.6, SwapBackground(backgrounds))]
    return TileSampler(
        sources=sources,
        backgrounds=backgrounds,
        augmentations=(
            *swaps,
            Sometimes(0.2, Occlude(radius_range=(0.06, 0.2))),
            Sometimes(0.1, blur_by_motion),
            Sometimes(0.1, cut_by_edge),
            *RELIGHT,
        ),
        reflect=shape.reflect,
        is_symmetric=session.data.mirror is not None,
        planes=3 if session.examples.colour else 1,
    )
