"""Finding objects in photographs, with no box, from Python."""

from functools import partial

import dlib
import pytest

from bench.material import (
    KINDS,
    SETS,
    SIZES,
    is_on,
    model_for,
    photos,
    ready,
    trials_of,
    write_numbered,
)
from bench.measuring import check_share, report, time_each, timed_elsewhere
from pdmcore import synthetic
from support.peers import mediapipe_peer
from support.peers.dlib_peer import grey
from support.scenes import pictures_of

PASSES = 3
LEAST_FOUND = 0.85


def time_finds(benchmark, find, pictures):
    finds = time_each(benchmark, find, [(image,) for image, _ in pictures], PASSES)
    outcomes = [is_on(own, points) for own, (_, points) in zip(finds, pictures, strict=True)]
    check_share(benchmark, outcomes, LEAST_FOUND, "found")


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("kind", KINDS, ids="ready:{}".format)
def test_ready(benchmark, kind, size):
    """Finding and fitting one object in a photograph"""
    time_finds(benchmark, ready(kind).find, photos(kind, size))


@pytest.mark.parametrize("kind", KINDS, ids="ready:{}-640x480-rotate".format)
def test_ready_at_any_angle(benchmark, kind):
    """Finding and fitting one object in a photograph"""
    time_finds(benchmark, partial(ready(kind).find, rotate=True), photos(kind))


@pytest.mark.mediapipe
@timed_elsewhere
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("kind", KINDS, ids="MediaPipe {}".format)
def test_mediapipe(benchmark, kind, size, tmp_path):
    """Finding and fitting one object in a photograph"""
    pattern = write_numbered([image for image, _ in photos(kind, size)], tmp_path)
    _, *results = mediapipe_peer.follow(pattern, kind, source="stills")
    report(benchmark, [one["seconds"] for one in results])
    check_share(benchmark, [one["held"] for one in results], 0.5, "found")


@pytest.mark.parametrize("size", SIZES, ids="dlib's face detector alone-{}".format)
def test_dlib(benchmark, size):
    """Finding and fitting one object in a photograph"""
    calls = [(grey(image),) for image, _ in photos("face", size)[:8]]
    boxes = time_each(benchmark, dlib.get_frontal_face_detector(), calls, PASSES)
    check_share(benchmark, [len(own) > 0 for own in boxes], 0.5, "found")


@pytest.mark.parametrize("rotate", [False, True], ids=["upright", "rotate"])
@pytest.mark.parametrize("name", SETS)
def test_own_model(benchmark, name, rotate):
    """Finding with a Cascade of your own"""
    pictures = pictures_of(trials_of(name).folds[0].test)[:40]
    time_finds(benchmark, partial(model_for(name).find, rotate=rotate), pictures)


@pytest.mark.parametrize("kind", KINDS, ids="ready:{}".format)
def test_nothing_there(benchmark, kind):
    """Searching a 640×480 picture that has no object"""
    calls = [(synthetic.background(seed, size=SIZES["640x480"]),) for seed in range(20)]
    finds = time_each(benchmark, ready(kind).find, calls, PASSES)
    check_share(benchmark, [not own for own in finds], 0.9, "empty")
