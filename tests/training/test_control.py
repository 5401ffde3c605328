"""Repeating, following and cancelling a training, and what it makes of awkward folds."""

import inspect
import threading
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import pdmcore
from pdmcore import synthetic
from pdmcore._base.progress import Monitor
from pdmcore.errors import CancelledError
from pdmcore.model.file import Contents
from pdmcore.training.blas import one_blas_thread
from pdmcore.training.methods.cascade import CascadeMethod
from pdmcore.training.options import CascadeOptions
from support.scenes import box_of

SMALL = (96, 72)
FEW_POINTS = list(range(0, 56, 5))


@pytest.fixture(scope="module")
def five_tiny():
    data = synthetic.hands(5, size=SMALL)
    shapes = data.shapes[:, FEW_POINTS]
    shapes[0, 3] = shapes[2, 7] = np.nan
    return pdmcore.Dataset(map(data.image, range(5)), shapes)


def test_five_tiny_images_give_one_sound_model_with_or_without_a_detector(
    five_tiny, training_seed, margin
):
    reports = []
    train = partial(pdmcore.Cascade.train, five_tiny, quality="fast", seed=training_seed)
    whole = train(threads=3, progress=lambda *r: reports.append(r))
    bare = train(detector=False, threads=1)

    whole_tensors, bare_tensors = (Contents(model.to_bytes()).group() for model in (whole, bare))
    left_out = {name.split(".")[0] for name in whole_tensors.keys() ^ bare_tensors}
    assert left_out == {"detector", "places"}
    for name, tensor in bare_tensors.items():
        np.testing.assert_array_equal(tensor, whole_tensors[name], err_msg=name)
    # Only the figures with no box are missing, whether they stand alone or in a group.
    assert bare.training["like_these"].items() < whole.training["like_these"].items()
    assert (bare.training | {"like_these": whole.training["like_these"]}).items() <= (
        whole.training.items()
    )

    phases, shares = zip(*reports, strict=True)
    assert list(dict.fromkeys(phases)) == list(CascadeMethod(CascadeOptions()).phases)
    assert list(shares) == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)

    unseen = synthetic.hands(40, seed=1000, size=SMALL)
    truth = unseen.shapes[:, FEW_POINTS]
    fits = bare.fit_many(map(unseen.image, range(40)), map(box_of, truth + 4))
    errors = np.linalg.norm([fit.points for fit in fits] - truth, axis=-1)
    margin("five tiny: median error", np.median(errors), below=1)  # The boxes are 5.7 pixels off.
    with pytest.raises(pdmcore.Error, match="without a detector"):
        bare.find(unseen.image(0))


@pytest.mark.parametrize("fitter", [pdmcore.Cascade, pdmcore.ASM, pdmcore.AAM])
def test_a_cancelled_training_stops_within_its_first_stage(five_tiny, fitter):
    cancel, phases = threading.Event(), []

    def cancel_once_under_way(phase, share):
        phases.append(phase)
        if phase == "training":
            cancel.set()

    with pytest.raises(CancelledError):
        fitter.train(five_tiny, progress=cancel_once_under_way, cancel=cancel)
    assert phases.count("training") == 1


def test_the_blas_limit_holds_until_the_last_of_two_trainings_ends():
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2, "blas"):
        before = threads()
        one_blas_thread.__enter__()
        with one_blas_thread:
            one_blas_thread.__exit__(None, None, None)  # the first ends while the second runs
            assert threads() == {1}
        assert threads() == before
        assert 2 in before


def session_of(data, **options):
    return CascadeMethod(CascadeOptions(quality="fast", **options)).session(data, Monitor({}))


def test_each_part_has_its_own_numbers_which_follow_the_seed(five_tiny):
    first, second = session_of(five_tiny), session_of(five_tiny, seed=1)
    assert first.generator("judge").random() == first.generator("judge").random()
    assert first.generator("judge").random() != first.generator("steps").random()
    assert first.generator("judge").random() != second.generator("judge").random()


def test_a_label_warning_points_at_the_caller_and_training_goes_on(hands):
    def stop(phase, share):
        raise InterruptedError(phase)

    shapes = hands.shapes.copy()
    shapes[3, [6, 47]] = shapes[3, [47, 6]]
    data = pdmcore.Dataset(map(hands.image, range(len(hands))), shapes)
    with (
        pytest.warns(UserWarning, match="3") as caught,
        pytest.raises(InterruptedError, match="reading images"),
    ):
        pdmcore.Cascade.train(data, progress=stop)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("fitter", [pdmcore, pdmcore.Cascade, pdmcore.ASM, pdmcore.AAM])
@pytest.mark.parametrize("data", [Path("photos"), "photos", None, [np.zeros((5, 2))]])
def test_training_on_something_other_than_a_dataset_says_what_is_needed(fitter, data):
    with pytest.raises(pdmcore.Error, match=r"needs a pdmcore\.Dataset"):
        fitter.train(data)


@pytest.mark.parametrize(
    "options",
    [
        {"sigmas": "3"},
        {"caution": 0},
        {"detector": "no"},
        {"cancel": True},
        {"progress": "bar"},
        {"seed": 1.5},
        {"threads": 0},
    ],
)
def test_an_option_of_the_wrong_type_is_named(five_tiny, options):
    with pytest.raises(pdmcore.Error, match=f"^{next(iter(options))} must be"):
        pdmcore.Cascade.train(five_tiny, **options)


def test_the_signature_of_train_shows_its_own_and_the_shared_options():
    parameters = inspect.signature(pdmcore.ASM.train).parameters
    assert next(iter(parameters)) == "data"
    assert (parameters["profile_length"].default, parameters["seed"].default) == (4, 0)
    assert "quality" not in parameters
