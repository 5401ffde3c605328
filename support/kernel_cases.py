"""One realistic call of each kernel, with its NumPy twin's answer. Tests and benchmarks share them.

After `call()`, `result()` must lie within `tolerance` of `expected`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from pdmcore._core import kernels
from support.reference import kernels as twin


@dataclass
class Case:
    call: Callable[[], None]
    result: Callable[[], np.ndarray]
    expected: np.ndarray
    tolerance: float


def _plane(rng):
    """A smooth image, since positions are cut to 1/64 pixel; and the same as a plane of pairs."""
    y, x = np.mgrid[:150, :140]
    image = (128 + 90 * np.sin(x / 7) * np.cos(y / 9) + rng.uniform(-9, 9, x.shape)).astype(
        np.uint16
    )
    padded = np.pad(image, [(0, 1), (0, 1)], "edge")
    return image, padded[:-1] | padded[1:] << 8


def convert(rng, dtype=np.uint16, black=900, white=4095):
    values = rng.uniform(0, 5000, (64, 601)).astype(dtype)
    out = np.zeros(values.shape, np.uint8)
    expected = np.clip((values.astype(float) - black) * 255 / (white - black), 0, 255)
    return Case(partial(kernels.convert, values, black, white, out), lambda: out, expected, 0.6)


def reduce(rng, factor=2, channels=(0, 1, 1, 2), depth=3, width=133, rough=False):
    below = 0 if rough else factor // 2
    image = rng.integers(0, 256, (120 * factor, (width + 16) * factor, depth), np.uint8)
    out = np.full((121, width), 0x0709, np.uint16)
    expected = twin.reduce(image, factor, below, channels)[:, :width]
    # The bytes that belong to the rows above and below must be left alone.
    both = np.pad(expected, [(1, 1), (0, 0)], constant_values=[(9, 7), (0, 0)])
    call = partial(kernels.reduce, image, factor, below, channels, out)
    return Case(call, lambda: np.stack([out & 255, out >> 8]), np.stack([both[:-1], both[1:]]), 1)


def sample_grid(rng, origin=(-9.25, 3.5), shape=(128, 136)):
    image, pairs = _plane(rng)
    steps = np.array([origin, (1.125, 0.25), (-0.25, 1.125)])
    out = np.zeros(shape, np.int16)
    rows, columns = np.indices(shape)
    x, y = (steps[0, axis] + steps[1, axis] * columns + steps[2, axis] * rows for axis in (0, 1))
    fixed = ((steps * 65536).astype(int) % 2**32).tolist()
    return Case(
        partial(kernels.sample_grid, pairs, *fixed, out),
        lambda: out / 16,
        twin.bilinear(image, x, y),
        1 / 16,
    )


def sample_points(rng):
    image, pairs = _plane(rng)
    x, y = rng.uniform(-10, 160, (2, 5008)).astype(np.float32)
    x[:4] = np.nan, np.inf, -np.inf, 1e30
    out = np.zeros(5008, np.int16)
    expected = twin.bilinear(image, np.nan_to_num(x), y)
    return Case(partial(kernels.sample_points, pairs, x, y, out), lambda: out / 16, expected, 0.8)


def bin_gradients(rng):
    samples = rng.choice([0, 4080, 100, 2000, 2017], (98, 98)).astype(np.int16)
    out = np.zeros((48, 48, 8), np.uint16)
    return Case(partial(kernels.bin_gradients, samples, out), lambda: out, twin.cells(samples), 3)


def blur_cells(rng):
    cells, out = rng.integers(0, 23000, (50, 50, 8), np.uint16), np.zeros((48, 50, 8), np.uint16)
    return Case(
        partial(kernels.blur_cells, cells, out), lambda: out[:, :48], twin.blur(cells) + 0.75, 1.01
    )


def read_cells(rng, side=3, count=68):
    field = (rng.random((40, 40, 8)) ** 4 * 22000 + 500).astype(np.uint16)
    x, y = rng.integers(0, 32 * 256, (2, count))
    taps = np.stack([x, y], axis=1).astype(np.uint16)
    out = np.zeros((count, side * side * 8), np.uint8)
    expected = np.array(
        [twin.read_cells(field, a / 256, b / 256, side, 300) for a, b in zip(x, y, strict=True)]
    )
    return Case(
        partial(kernels.read_cells, field, taps, 300, out),
        lambda: out,
        expected - 0.5,
        2 if side > 1 else 0.7,
    )


def dot_bytes(rng):
    weights, features = (
        rng.integers(-128, 128, (48, 4896), np.int8),
        rng.integers(0, 128, 4896, np.uint8),
    )
    weights[:2], features[:64] = [[127], [-128]], 127
    stored = weights.reshape(12, 4, -1, 32).transpose(0, 2, 1, 3).copy()
    out = np.zeros(48, np.int32)
    return Case(
        partial(kernels.dot_bytes, stored, features, out),
        lambda: out,
        weights.astype(int) @ features,
        0,
    )


def correlate(rng):
    window, cell_map = (
        rng.integers(-128, 128, (14, 128), np.int8),
        rng.integers(0, 128, (14, 640), np.uint8),
    )
    out = np.zeros(64, np.int32)
    return Case(
        partial(kernels.correlate, window, cell_map, out),
        lambda: out,
        twin.correlate(window, cell_map, 64),
        0,
    )


def convolve(rng, channels=32, side=16):
    image = rng.integers(0, 128, (side + 2, side + 2, channels), np.uint8)
    weights = rng.integers(-128, 128, (3, 3, channels, channels), np.int8)
    scales, offsets = rng.uniform([[0], [0]], [[1e-3], [90]], (2, channels)).astype(np.float32)
    # The kernel reads its weights from whole cache lines, as the core's own lie.
    room = np.zeros(weights.size + 64, np.int8)
    stored = room[-room.ctypes.data % 64 :][: weights.size]
    stored[:] = weights.reshape(-1, 4, channels).transpose(0, 2, 1).ravel()
    windows = np.lib.stride_tricks.sliding_window_view(image, (3, 3), axis=(0, 1))
    sums = np.einsum("yxirc,rcio->yxo", windows.astype(int), weights.astype(int))
    out = np.zeros((side, side, channels), np.uint8)
    call = partial(kernels.convolve, image, stored, scales, offsets, out)
    return Case(call, lambda: out, np.clip(sums * scales + offsets, 0, 127), 0.501)


def add_rows(rng, columns=136):
    matrix, weights = (
        rng.standard_normal((76, columns), np.float32),
        rng.standard_normal(76, np.float32),
    )
    out = np.ones(columns, np.float32)
    return Case(
        partial(kernels.add_rows, matrix, weights, out), lambda: out, 1 + weights @ matrix, 1e-4
    )


def dot_rows(rng):
    matrix, vector = (
        rng.standard_normal((76, 136), np.float32),
        rng.standard_normal(136, np.float32),
    )
    out = np.zeros(76, np.float32)
    return Case(partial(kernels.dot_rows, matrix, vector, out), lambda: out, matrix @ vector, 1e-4)


def solve_product(rng, size=43):
    right = np.linalg.qr(rng.standard_normal((112, 48)))[0].astype(np.float32, order="C")
    left = np.ascontiguousarray(right.T * rng.uniform(0, 9, 112), np.float32)
    diagonal, wanted = rng.random((2, size), np.float32)
    terms, work = wanted.copy(), np.zeros((48, 48), np.float32)

    def call():
        terms[:] = wanted
        kernels.solve_product(left, right, diagonal, work, terms)

    expected = np.linalg.solve((left @ right)[:size, :size] + np.diag(diagonal), wanted)
    return Case(call, lambda: terms, expected, 1e-5)


def warp_mesh(rng):
    points, turn = rng.random((56, 2), np.float32) * 99, rng.random((2, 2), np.float32)
    corners, counts = rng.integers(0, 56, (90, 3), np.int32), rng.integers(0, 110, 90)
    total = counts.sum()
    places, out = rng.random((4, total + 8), np.float32), np.zeros((2, total + 8), np.float32)
    u, v, *offsets = places[:, :total]
    expected = twin.warp(points, corners.repeat(counts, axis=0), u, v, np.transpose(offsets), turn)
    call = partial(
        kernels.warp_mesh, corners, counts.cumsum(dtype=np.int32), places, points, turn, out
    )
    return Case(call, lambda: out.T[:total], expected, 1e-3)


def slide_profiles(rng, planes=3):
    samples, out = (
        rng.integers(0, 4081, (planes, 24), np.int16),
        np.zeros((planes * 11, 8), np.float32),
    )
    return Case(
        partial(kernels.slide_profiles, samples, 11, 50, out),
        lambda: out,
        twin.profiles(samples, 11, 50),
        1e-6,
    )


def mahalanobis(rng, size=27):
    values, mean = rng.standard_normal((size, 8), np.float32), rng.standard_normal(size, np.float32)
    covariance = np.cov(rng.standard_normal((size, 4 * size)))
    whitening = np.linalg.inv(np.linalg.cholesky(covariance))[np.tril_indices(size)].astype(
        np.float32
    )
    out = np.zeros(8, np.float32)
    expected = twin.mahalanobis(values, mean, covariance)
    return Case(
        partial(kernels.mahalanobis, values, mean, whitening, out), lambda: out, expected, 1e-3
    )


CASES = {
    "convert uint16": convert,
    "convert int16": partial(convert, dtype=np.int16, black=-1000),
    "convert uint16, narrow": partial(convert, white=1300),
    "convert float32": partial(convert, dtype=np.float32),
    "convert float64": partial(convert, dtype=np.float64),
    "reduce BGR by 1": partial(reduce, factor=1),
    "reduce BGR by 2": reduce,
    "reduce BGR by 4": partial(reduce, factor=4),
    "reduce BGR by 4, rough": partial(reduce, factor=4, rough=True),
    "reduce BGR by 8": partial(reduce, factor=8, width=45),
    "reduce BGR by 16": partial(reduce, factor=16, width=20),
    **{
        f"reduce grey by {factor}": partial(reduce, factor=factor, depth=1, channels=(0,) * 4)
        for factor in (2, 4, 8)
    },
    "reduce BGRA by 4": partial(reduce, factor=4, depth=4),
    "reduce grey by 1": partial(reduce, factor=1, depth=1, channels=(0,) * 4, width=16),
    "reduce YUYV by 2": partial(reduce, depth=2, channels=(0,) * 4),
    "reduce red by 8": partial(reduce, factor=8, channels=(2,) * 4, width=31),
    "sample_grid": partial(sample_grid, origin=(25.5, 1.25), shape=(100, 96)),
    "sample_grid, over the edges": sample_grid,
    "sample_points": sample_points,
    "bin_gradients": bin_gradients,
    "blur_cells": blur_cells,
    "describe": read_cells,
    "orient": partial(read_cells, side=1, count=501),
    "dot_bytes": dot_bytes,
    "correlate": correlate,
    **{f"convolve {count} channels": partial(convolve, channels=count) for count in (24, 32, 48)},
    "add_rows": add_rows,
    "add_rows, narrow": partial(add_rows, columns=24),
    "dot_rows": dot_rows,
    "solve_product": solve_product,
    "solve_product, small": partial(solve_product, size=5),
    "warp_mesh": warp_mesh,
    "slide_profiles": slide_profiles,
    "slide_profiles, grey": partial(slide_profiles, planes=1),
    "mahalanobis": mahalanobis,
}

_FLOAT_KERNELS = ("add_rows", "dot_rows", "solve_product", "warp_mesh", "slide_", "mahalanobis")
INTEGER_CASES = [name for name in CASES if not name.startswith(_FLOAT_KERNELS)]
