"""Folds of labelled pictures, such that no fold is tested on what the others give away.

Training and `cross_validate` both hold pictures out through `scene_folds`.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import DisjointSet, leaves_list, linkage

from pdmcore._base.arrays import Array
from pdmcore.data.dataset import Dataset
from pdmcore.data.fingerprints import fingerprints_of
from pdmcore.data.likeness import Likeness, Links, link_samples
from pdmcore.data.signatures import Signature, signatures_of
from pdmcore.shape.folds import deal_folds, group_numbers, members_of

# A scene that has more than this share of the samples cannot be held out whole.
DOMINANT_SHARE = 2 / 3
# Every fitter needs this many samples. A scene that leaves fewer, and is most of the set, is cut.
FEWEST_TO_TRAIN_ON = 5
# Photos that are listed together often show one subject, so they are dealt in runs. Several runs
# to a fold keep a set that is sorted by kind from losing a whole kind at once.
RUNS_A_FOLD = 3
# A scene's frames are taken to be shuffled if sorting them by likeness shortens the steps from
# each to the next to this share.
SHUFFLED_STEPS = 0.7
# More frames than this keep their order, as sorting them takes quadratic memory.
MOST_SORTED = 5000
# More frames than this are sorted only roughly, as finding the best order takes cubic time.
MOST_SORTED_BEST = 300


@dataclass(frozen=True, eq=False)
class SceneFolds:
    """The folds of a Dataset, and what its pictures showed.

    Attributes:
        of_sample: (n,), each sample's fold, from 0 to `count` - 1.
        scenes: (n,), each sample's scene. A photo like no other is a scene of its own.
        one_scene: whether most samples are of one scene, so that a held-out error describes that
            scene alone.
        signatures: of the samples.
        copies: (n,), a number that the samples of a picture and of its nearest copies share.
    """

    of_sample: Array
    scenes: Array
    one_scene: bool
    signatures: Sequence[Signature]
    copies: Array

    @property
    def count(self) -> int:
        """The number of folds: fewer than were asked for if there are fewer groups or scenes."""
        return int(self.of_sample.max()) + 1

    def stretches(self, subjects: Array, folds: int) -> Array:
        """Another set of folds (n,), in which each has stretches of every subject's frames."""
        members = members_of(subjects)
        order = np.concatenate(
            [own[_in_time([self.signatures[at] for at in own.tolist()])] for own in members]
        )
        units = group_numbers(self.copies[order].tolist(), len(order))
        runs = np.empty(len(order), int)
        runs[order] = _runs(units, folds * max(RUNS_A_FOLD, len(members)))
        return np.asarray(np.unique(runs, return_inverse=True)[1] % folds)

    def record(self) -> dict[str, int | bool | str]:
        """The entries for `model.training`."""
        return {
            "scenes": int(self.scenes.max()) + 1,
            "one_scene": self.one_scene,
            "fingerprints": fingerprints_of(self.signatures),
        }


def scene_folds(
    data: Dataset,
    *,
    folds: int,
    seed: int = 0,
    groups: Sequence[Hashable] | None = None,
    signatures: Sequence[Signature] | None = None,
) -> SceneFolds:
    """Deals the samples into at most `folds` folds.

    The objects of one picture and its copies share a fold. So do the samples of a group, if there
    are two groups or more, and otherwise those of a scene. A scene that is most of the set is cut
    into stretches of neighbouring frames.

    Args:
        groups: each sample's subject, in place of the Dataset's.
        signatures: each sample's, if they are at hand. Otherwise every picture is read once.
    """
    signatures = signatures_of(data) if signatures is None else signatures
    links = link_samples(signatures)
    pictures = picture_numbers(signatures)
    scenes = _scenes(pictures, links)
    subjects = data.groups if groups is None else groups
    if subjects is not None and len(set(subjects)) > 1:
        units = _grouped(group_numbers(subjects, len(data)), pictures, links)
    else:
        units = _cut_dominant(scenes, pictures, links, signatures, folds)
        units = _in_runs(units, RUNS_A_FOLD * folds)
    run_length = max(2, len(data) / (RUNS_A_FOLD * folds))
    copies = _joined(pictures, links.at_least(Likeness.COPY), largest=run_length)
    return SceneFolds(
        of_sample=deal_folds(units, folds, seed) if len(data) > 1 else np.zeros(1, int),
        copies=copies if copies.any() else np.arange(len(data)),
        scenes=scenes,
        one_scene=_has_dominant(scenes),
        signatures=signatures,
    )


def shows_one_scene(signatures: Sequence[Signature]) -> bool:
    """Whether there are several samples, and most of them are of one scene."""
    if len(signatures) < 2:
        return False
    return _has_dominant(_scenes(picture_numbers(signatures), link_samples(signatures)))


def copies_of(signatures: Sequence[Signature], subsets: Sequence[Array]) -> list[Array]:
    """For each subset of indices, marks (n,) the samples of its pictures and of their copies."""
    pictures = picture_numbers(signatures)
    copies = pictures[link_samples(signatures).at_least(Likeness.COPY)]
    marks = []
    for subset in subsets:
        touching = np.isin(copies, pictures[subset]).any(axis=1)
        marks.append(np.isin(pictures, np.union1d(pictures[subset], copies[touching])))
    return marks


def picture_numbers(signatures: Sequence[Signature]) -> Array:
    """Numbers the samples by their pixels. Blank pictures say nothing, and each counts as new."""
    keys = [signature.identity or index for index, signature in enumerate(signatures)]
    return group_numbers(keys, len(keys))


def _scenes(pictures: Array, links: Links) -> Array:
    """Each sample's scene. Photos of a sitting are distinct, unless that is most of the set."""
    sittings = _joined(pictures, links.at_least(Likeness.SAME_SITTING))
    if _has_dominant(sittings):
        return sittings
    return _joined(pictures, links.at_least(Likeness.SAME_SCENE))


def _has_dominant(scenes: Array) -> bool:
    largest = int(np.bincount(scenes).max())
    rest = len(scenes) - largest
    return largest > DOMINANT_SHARE * len(scenes) or rest < min(largest, FEWEST_TO_TRAIN_ON)


def _joined(numbers: Array, pairs: Array, largest: float = np.inf) -> Array:
    """Merges the numbered sets that each pair links, in turn, but none beyond `largest` samples."""
    sets = DisjointSet(range(len(numbers)))
    for first, second in _pairs_within(numbers).tolist():
        sets.merge(first, second)
    for first, second in pairs.tolist():
        if sets.subset_size(first) + sets.subset_size(second) <= largest:
            sets.merge(first, second)
    return group_numbers([sets[index] for index in range(len(numbers))], len(numbers))


def _pairs_within(numbers: Array) -> Array:
    """Pairs (n, 2) of each sample with the first that has its number."""
    _, firsts, places = np.unique(numbers, return_index=True, return_inverse=True)
    return np.column_stack([firsts[places], np.arange(len(numbers))])


def _grouped(groups: Array, pictures: Array, links: Links) -> Array:
    """The groups, joined where they share a picture or a copy, as long as two are left."""
    copies = np.concatenate([_pairs_within(pictures), links.at_least(Likeness.COPY)])
    return _joined(groups, copies, largest=len(groups) - 1)


def _cut_dominant(
    scenes: Array, pictures: Array, links: Links, signatures: Sequence[Signature], folds: int
) -> Array:
    """The scenes, with one that is most of the set cut into stretches of about a fold each."""
    if not _has_dominant(scenes):
        return scenes
    members = np.flatnonzero(scenes == np.bincount(scenes).argmax())
    count = max(2, round(folds * len(members) / len(scenes)))
    # The frames of a slow video are each a copy of the next, so only the closest can stay together.
    copies = _joined(pictures, links.at_least(Likeness.COPY), largest=max(2, len(members) / count))
    if copies.max() == 0:
        copies = np.arange(len(copies))  # there is only one picture, and it has to be shared
    members = members[_in_time([signatures[index] for index in members.tolist()])]
    stretches = _runs(group_numbers(copies[members].tolist(), len(members)), count)
    units = scenes.copy()
    units[members] = scenes.max() + 1 + stretches
    return group_numbers(units.tolist(), len(units))


def _in_time(frames: Sequence[Signature]) -> Array:
    """The frames' own order, or one by likeness if they seem to have been shuffled."""
    given = np.arange(len(frames))
    if not 2 < len(frames) <= MOST_SORTED:
        return given
    pictures = np.array([frame.picture for frame in frames])
    tree = linkage(pictures, "average", optimal_ordering=len(frames) <= MOST_SORTED_BEST)
    by_likeness = leaves_list(tree)

    def path_length(order: Array) -> float:
        return float(np.linalg.norm(np.diff(pictures[order], axis=0), axis=1).sum())

    is_shuffled = path_length(by_likeness) < SHUFFLED_STEPS * path_length(given)
    return np.asarray(by_likeness) if is_shuffled else given


def _in_runs(units: Array, count: int) -> Array:
    """Joins small units that are listed together into about `count` runs. Large ones stay apart."""
    is_large = np.bincount(units)[units] >= len(units) / count
    return np.where(is_large, count + units, _runs(units, count))


def _runs(units: Array, count: int) -> Array:
    """Each sample's run, from 0, when units are laid out by number and cut into `count` runs."""
    sizes = np.bincount(units)
    if len(sizes) <= count:
        return units
    middles = np.cumsum(sizes) - sizes / 2
    return np.asarray((middles * count / len(units)).astype(int)[units])
