"""The makers of a training's examples: with the held-out fold, without it, and of it alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.training.augment.backgrounds import random_background
from pdmcore.training.network.cutouts import cut_out
from pdmcore.training.network.examples import ROUND_OBJECT, WHOLE_IMAGE, ExampleMaker
from pdmcore.training.network.sources import CLOSE_UP, Source, close_ups, read_sources, reduced
from pdmcore.training.network.splicing import splices
from pdmcore.training.parts.session import Session

_BACKGROUNDS = 200
_SPLICES_TRIED = 1500  # about a quarter succeed for a hand that bends
_SPLICED_SHARE = 0.4  # of the examples
_CLOSE_UP_SHARE = 0.5
# Splices, nudges and new backgrounds stop a picture being learned by heart, but cost precision.
# So their strength grows with how often each picture is shown.
_SHOWINGS = (400, 1200, 4800)
_STRENGTHS = (0, 0.5, 1)
# The last examples keep this share of that strength.
_FINISHING_STRENGTH = 0.5


@dataclass(frozen=True, kw_only=True)
class Makers:
    """The first three are learned from, in turn. The others draw only real pictures, for trials."""

    seen: ExampleMaker
    everything: ExampleMaker
    finishing: ExampleMaker
    seen_trials: ExampleMaker
    unseen_trials: ExampleMaker


def example_makers(
    session: Session, is_held_out: Array, *, n_examples: int, side: int, whole_image: bool
) -> Makers:
    """`is_held_out` marks samples. The network learns from `n_examples` crops of this `side`."""
    shape = session.basis.model
    strength = float(np.interp(n_examples / len(session.data), _SHOWINGS, _STRENGTHS))
    finest_side = CLOSE_UP * side if whole_image else side
    detailed = read_sources(
        session.data, shape, side=finest_side, whole_image=whole_image, monitor=session.monitor
    )
    if whole_image:
        sources = [reduced(source, side) for source in detailed]
        made, made_share = close_ups(detailed), _CLOSE_UP_SHARE
    elif strength == 0:
        sources, made, made_share = detailed, [], 0
    else:
        sources = cut_out(detailed, session.workers)
        made = splices(sources, shape, tries=_SPLICES_TRIED, rng=session.generator("splices"))
        # A splice is never shown more often than the average picture is.
        made_share = min(strength * _SPLICED_SHARE, len(made) / (len(made) + len(sources)))

    rng = session.generator("backgrounds")
    thumbnails = session.examples.photos.thumbnails
    everything = ExampleMaker(
        sources=sources,
        made=[one.source for one in made],
        made_share=made_share,
        backgrounds=[random_background(thumbnails, rng) for _ in range(_BACKGROUNDS)],
        variety=WHOLE_IMAGE if whole_image else ROUND_OBJECT.softened(strength),
        mirror=session.data.mirror,
        reflect=shape.reflect and not whole_image,
        side=side,
        planes=3 if session.examples.colour else 1,
    )
    made_from_seen = [one.source for one in made if not is_held_out[list(one.parents)].any()]
    return Makers(
        seen=replace(everything, sources=_marked(sources, ~is_held_out), made=made_from_seen),
        everything=everything,
        finishing=replace(
            everything,
            variety=everything.variety.softened(_FINISHING_STRENGTH),
            made_share=made_share if whole_image else _FINISHING_STRENGTH * made_share,
        ),
        seen_trials=replace(everything, sources=_marked(detailed, ~is_held_out), made=()),
        unseen_trials=replace(everything, sources=_marked(detailed, is_held_out), made=()),
    )


def _marked(sources: Sequence[Source], marks: Array) -> list[Source]:
    return [sources[index] for index in np.flatnonzero(marks).tolist()]
