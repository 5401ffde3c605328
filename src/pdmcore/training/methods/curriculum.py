"""What a Network is shown in each part of its training.

The constants were chosen on clips of hands.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.model.model import Model
from pdmcore.training.examples.augmentation import Augmentation, Sometimes
from pdmcore.training.examples.batches import Curriculum
from pdmcore.training.examples.content import Occlude, SwapBackground, cut_by_edge
from pdmcore.training.examples.decoys import find_decoys
from pdmcore.training.examples.lighting import RELIGHT, blur_by_motion, remove_colour
from pdmcore.training.examples.masks import cut_out
from pdmcore.training.examples.sources import CLOSE_UP, Source, close_ups, read_sources, reduced
from pdmcore.training.examples.splicing import splices
from pdmcore.training.examples.windows import Jitter, WindowSampler
from pdmcore.training.session import Session

_BACKGROUNDS = 200
_SPLICES_TRIED = 1500  # about a quarter succeed for a hand that bends
_SPLICED_SHARE = 0.4  # of the examples
_CLOSE_UP_SHARE = 0.5  # of the examples of a network that looks at the whole image
# Splices, nudges and new backgrounds stop a picture being learned by heart, but cost precision.
# So their strength grows with how often each picture is shown, by interpolation in this table.
_STRENGTH_BY_SHOWINGS = {400: 0, 1200: 0.5, 4800: 1}
# The last examples get this share of the augmentations' strength, to win back some precision.
_FINISHING_STRENGTH = 0.5
# A small network cannot learn many thousands of pictures by heart, and distortions only use up its
# weights. So they grow milder between these numbers of pictures.
_FEW_AND_MANY = (1000, 10_000)


def window_curriculum(
    session: Session, *, n_examples: int, side: int, earlier: Model | None = None
) -> Curriculum:
    """For a network that looks round the object, through crops of this `side`.

    It also learns from the mistakes of an `earlier` model of the same points.
    """
    showings, strengths = zip(*_STRENGTH_BY_SHOWINGS.items(), strict=True)
    strength = float(np.interp(n_examples / len(session.data), showings, strengths))
    sources = _read(session, side, whole_image=False)
    derived = []
    if strength > 0:
        sources = cut_out(sources, session.workers)
        rng = session.generator("splices")
        derived = splices(sources, session.basis.model, tries=_SPLICES_TRIED, rng=rng)
    backgrounds = session.examples.backgrounds.pool(_BACKGROUNDS, session.generator("backgrounds"))
    decoys = []
    if earlier is not None and earlier.has_detector:
        given = session.examples.backgrounds.given
        decoys = find_decoys(earlier, given, sources[0], session.basis.model, session.workers)

    def by_size(for_few: float, for_many: float) -> float:
        return float(np.interp(len(session.data), _FEW_AND_MANY, (for_few, for_many)))

    def sampler(strength: float) -> WindowSampler:
        # A splice is never shown more often than the average picture is.
        most_share = len(derived) / (len(derived) + len(sources))
        plain = _sampler(
            session,
            sources,
            backgrounds,
            side,
            Jitter(
                shift=by_size(0.05, 0.04),
                zoom=by_size(0.12, 0.09),
                degrees=by_size(15, 11),
                stretch=by_size(0.06, 0.03),
                warp=by_size(0.05, 0.015),
                nudge=0.03 * strength,
                wrong_handed=by_size(0.25, 0.15),
            ),
            Sometimes(0.5 * strength, SwapBackground(backgrounds)),
            Sometimes(by_size(0.3, 0.1), Occlude(radius_range=(0.055, 0.18))),
            Sometimes(0.05, blur_by_motion),
            Sometimes(0.12, cut_by_edge),
            Sometimes(0.24 * strength, remove_colour),
        )
        spliced_share = min(strength * _SPLICED_SHARE, most_share)
        return replace(plain, decoys=decoys).with_derived(derived, spliced_share)

    return _in_turn(session, sampler(strength), sampler(_FINISHING_STRENGTH * strength))


def whole_image_curriculum(session: Session, *, side: int) -> Curriculum:
    """For a network that looks at the whole image, and then at each point in close-up."""
    detailed = _read(session, CLOSE_UP * side, whole_image=True)
    sampler = _sampler(
        session,
        [reduced(source, side) for source in detailed],
        session.examples.backgrounds.pool(_BACKGROUNDS, session.generator("backgrounds")),
        side,
        Jitter(shift=0.05, zoom=0.12, degrees=4, stretch=0.04, warp=0.025, nudge=0),
        Sometimes(0.3, Occlude(radius_range=(0.03, 0.1))),
        Sometimes(0.1, remove_colour),
    )
    sampler = replace(sampler, grows=False).with_derived(close_ups(detailed), _CLOSE_UP_SHARE)
    return _in_turn(session, sampler, sampler)


def _read(session: Session, side: float, *, whole_image: bool) -> list[Source]:
    return read_sources(
        session.data,
        session.basis.model,
        side=side,
        whole_image=whole_image,
        workers=session.workers,
        depths=session.depths,
    )


def _sampler(
    session: Session,
    sources: Sequence[Source],
    backgrounds: Sequence[Array],
    side: int,
    jitter: Jitter,
    *augmentations: Augmentation,
) -> WindowSampler:
    mean, mirror, turn = session.basis.mean, session.data.mirror, 1 + 0j
    if mirror is not None and not session.whole_image:
        turn = np.exp(1j * np.angle(-mean @ mean[list(mirror)]))
    return WindowSampler(
        sources=sources,
        backgrounds=backgrounds,
        jitter=jitter,
        augmentations=(*augmentations, *RELIGHT),
        mirror=mirror,
        mirror_turn=turn,
        reflect=session.basis.model.reflect,
        grows=True,
        side=side,
        planes=3 if session.examples.colour else 1,
    )


def _in_turn(session: Session, usual: WindowSampler, finishing: WindowSampler) -> Curriculum:
    return Curriculum(
        without_held_out=usual.without(session.folds.set_aside).draw,
        everything=usual.draw,
        finishing=finishing.draw,
    )
