"""Fits from a box, from Python."""

import numpy as np
import pytest

from bench.material import IS_REAL, SETS, boxed, framed, model_for, trials_of
from bench.measuring import note, time_each, time_once
from support.peers.dlib_peer import Dlib
from support.scenes import box_of
from support.systems import trained

FITTERS = [(name, fitter) for name in SETS for fitter in ("cascade", "asm", "aam")]
PEERS = [(name, size) for name in SETS for size in ("small", "default")[: 1 + IS_REAL]]
LARGEST_SET = SETS[-1]
DEPTHS = {
    "uint8": lambda image: image,
    "uint16": lambda image: image.astype(np.uint16) * 257,
    "float32": lambda image: image.astype(np.float32) / 255,
}
# Enough large pictures to outgrow any cache, and few enough to fit in memory.
LARGE_PICTURES = 24
TIMED_FITS = 3000


def check_errors(benchmark, name, found, scenes):
    trials = trials_of(name)
    errors = [trials.error(own, labels) for own, (*_, labels) in zip(found, scenes, strict=True)]
    note(benchmark, f"{np.mean(errors):.2f} {trials.unit}")
    assert np.median(errors) < trials.fails_above


def time_fits(benchmark, name, model, scenes):
    calls = [scene[:2] for scene in scenes]
    fits = time_each(benchmark, model.fit, calls, passes=-(-TIMED_FITS // len(calls)))
    check_errors(benchmark, name, [fit.points for fit in fits], scenes)


@pytest.mark.parametrize(("name", "fitter"), [*FITTERS, ("rendered", "network")])
def test_fit(benchmark, name, fitter):
    """A fit from a box"""
    time_fits(benchmark, name, model_for(name, fitter), boxed(name))


@pytest.mark.parametrize(("name", "size"), PEERS, ids=map("{0[0]}-dlib {0[1]}".format, PEERS))
def test_dlib(benchmark, name, size):
    """A fit from a box"""
    dlib, scenes = trained(Dlib(size), trials_of(name).folds[0].train), boxed(name)
    shapes = time_each(benchmark, dlib.call, [dlib.arguments(*scene[:2]) for scene in scenes])
    check_errors(benchmark, name, map(dlib.points, shapes), scenes)


@pytest.mark.usefixtures("instruction_set")
def test_instruction_set(benchmark):
    """A Cascade's fit, on each instruction set"""
    time_fits(benchmark, LARGEST_SET, model_for(LARGEST_SET), boxed(LARGEST_SET))


@pytest.mark.parametrize("depth", DEPTHS)
def test_depth(benchmark, depth):
    """A Cascade's fit, at each depth of pixel"""
    scenes = [(DEPTHS[depth](image), *rest) for image, *rest in boxed(LARGEST_SET)[:200]]
    time_fits(benchmark, LARGEST_SET, model_for(LARGEST_SET), scenes)


@pytest.mark.parametrize("pixels", [50, 200, 500, 2000], ids="{} px".format)
def test_object_size(benchmark, pixels):
    """A Cascade's fit, at each size of object in a 4K frame"""
    calls, scenes, zooms = [], boxed(LARGEST_SET)[:LARGE_PICTURES], []
    for image, _, labels in scenes:
        zooms.append(pixels / np.ptp(labels, axis=0).max())
        frame, points = framed(image, labels, (3840, 2160), zooms[-1])
        calls.append((frame, box_of(points)))
    fits = time_each(benchmark, model_for(LARGEST_SET).fit, calls)
    found = [
        (fit.points - (1920, 1080)) / zoom + labels.mean(axis=0)
        for fit, zoom, (*_, labels) in zip(fits, zooms, scenes, strict=True)
    ]
    check_errors(benchmark, LARGEST_SET, found, scenes)


@pytest.mark.parametrize("jobs", [1, None], ids=["one core", "all cores"])
def test_fit_many(benchmark, jobs):
    """`fit_many`, on 2,000 pictures"""
    scenes = (boxed(LARGEST_SET) * 2000)[:2000]
    images, boxes, _ = zip(*scenes, strict=True)
    model = model_for(LARGEST_SET)
    fits = time_once(benchmark, model.fit_many, images, boxes, jobs=jobs, rounds=5)
    check_errors(benchmark, LARGEST_SET, [fit.points for fit in fits], scenes)
