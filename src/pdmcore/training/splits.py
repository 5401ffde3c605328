"""How a training holds pictures out, to answer each of two questions.

How does the model do on *pictures like these*: others of the same subjects, or other moments of the
same videos? And how does it do on *a new subject* or video?
"""

from dataclasses import dataclass

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore._base.wording import counted
from pdmcore.data.dataset import Dataset
from pdmcore.shape.folds import group_numbers
from pdmcore.shape.scenes import RUNS_A_FOLD, SceneFolds
from pdmcore.training.folds import FOLDS

LIKE_THESE = "like_these"
NEW_SUBJECT = "new_subject"

# The largest share of the samples that one fold may hold. A fold model must see most of the data,
# or it says little about the final model's errors.
_LARGEST_FOLD_SHARE = 0.45
# With fewer groups than this, linear steps are not learned on folds of whole groups. They take
# their resolution from the fold models' errors. Models of a few subjects may fail on the next, and
# the steps would then stay too coarse for any picture.
_LEAST_GROUPS = 2 * FOLDS
# A scene that is longer than this many runs is footage. A fold of it would hide whole poses.
_LONGEST_SCENE = 2
_MOST_NAMED = 4  # held-out groups that `Split.held_out` lists by name


@dataclass(frozen=True, kw_only=True)
class Split:
    """Folds of the samples. The masks are (samples,).

    Attributes:
        question: the one that it answers, `LIKE_THESE` or `NEW_SUBJECT`.
        of_sample: each sample's fold.
        set_aside: the samples that a network leaves out at first. A network is trained only once,
            so every fold model has that same one.
        tested: the samples that no part of their fold model has seen.
        held_out: says in words what those are.
    """

    question: str
    of_sample: Array
    set_aside: Array
    tested: Array
    held_out: str


def plan_splits(data: Dataset, scenes: SceneFolds, *, has_network: bool) -> list[Split]:
    """One for each question that the data can answer. The saved model is learned on the first."""
    n_samples = len(data)
    is_grouped = data.groups is not None and len(set(data.groups)) > 1
    run_length = n_samples / min(n_samples, RUNS_A_FOLD * FOLDS)
    is_footage = not is_grouped and np.bincount(scenes.scenes).max() > _LONGEST_SCENE * run_length
    is_uneven = np.bincount(scenes.of_sample).max() > _LARGEST_FOLD_SHARE * n_samples
    subjects = group_numbers(data.groups, n_samples) if is_grouped else scenes.scenes
    has_few_groups = is_grouped and not has_network and len(np.unique(subjects)) < _LEAST_GROUPS

    folds = {}
    if is_grouped or (is_footage and not scenes.one_scene):
        folds[NEW_SUBJECT] = scenes.of_sample
    if is_footage or is_uneven or has_few_groups:
        folds = {LIKE_THESE: scenes.stretches(subjects, FOLDS)} | folds
    elif not is_grouped:
        folds[LIKE_THESE] = scenes.of_sample
    elif np.median(np.bincount(subjects)) > 1:
        folds[LIKE_THESE] = scenes.stretches(subjects, FOLDS)

    tested = dict.fromkeys(folds, np.ones(n_samples, bool))
    set_aside = np.zeros(n_samples, bool)
    if has_network:
        tested = {question: _usual_fold(own) for question, own in folds.items()}
        set_aside = np.any(list(tested.values()), axis=0)
        if len(folds) == 2:
            tested[LIKE_THESE] = tested[LIKE_THESE] & ~tested[NEW_SUBJECT]
    return [
        Split(
            question=question,
            of_sample=own,
            set_aside=set_aside,
            tested=tested[question],
            held_out=_in_words(data, question, subjects, tested[question], is_footage),
        )
        for question, own in folds.items()
        if tested[question].any()
    ]


def _usual_fold(folds: Array) -> Array:
    """Marks the fold whose size is nearest to an even share."""
    return np.asarray(folds == abs(np.bincount(folds) - len(folds) / FOLDS).argmin())


def _in_words(
    data: Dataset, question: str, subjects: Array, tested: Array, is_footage: bool
) -> str:
    if question == LIKE_THESE:
        what = "stretches of frames" if is_footage else "pictures"
        if tested.all():
            return f"a quarter of the {what}, in turn"
        return f"{what} with {np.count_nonzero(tested)} of the {len(data)} samples"
    count = len(np.unique(subjects))
    if data.groups is None:
        what = f"{count} videos, told apart by their pictures"
    else:
        what = counted(count, "group")
    if tested.all():
        return f"each of the {what}"
    held = f"{len(np.unique(subjects[tested]))} of the {what}"
    names = dict.fromkeys(str(data.groups[at]) for at in np.flatnonzero(tested) if data.groups)
    return f"{held} ({', '.join(names)})" if 0 < len(names) <= _MOST_NAMED else held
