"""Rendered scans of a nearly round organ, modelled on short-axis MR slices of a left ventricle.

A dark wall surrounds bright blood. The labels are its inner and outer contours, each begun at about
the top of the picture, so every scan has nearly the same angle. The neighbours and the muscles
inside lie at an angle that differs from heart to heart, so they are a poor guide to that.
"""

import cv2
import numpy as np

import pdmcore

SIDE = 128  # pixels
POINTS = 33  # on each contour
CONTOURS = [pdmcore.Contour(range(at, at + POINTS), closed=True) for at in (0, POINTS)]

_ANATOMY_TURN = np.radians(14)  # the deviation of the neighbours' angle
_LABEL_TURN = np.radians(2)  # that of the place at which the labels begin
_LABEL_ACROSS = 0.7  # pixels; the deviation of the labels across their contour
_LABEL_ALONG = 0.9  # and along it


def rings(count, seed=0):
    """A Dataset of scans, each of another heart."""
    scans = [ring(np.random.default_rng([seed, number])) for number in range(count)]
    images, shapes = zip(*scans, strict=True)
    return pdmcore.Dataset(images, shapes, contours=CONTOURS)


def ring(rng):
    """One grey scan and its labels."""
    centre = SIDE / 2 * (1 + 1j) + complex(*rng.normal(0, 4, 2))
    radius = rng.uniform(23, 30)
    outer = _outline(radius, 0.035, rng)
    wall = _outline(radius * rng.uniform(0.22, 0.36), 0.12, rng)

    def inner(angles):
        return outer(angles) - wall(angles)

    y, x = np.mgrid[:SIDE, :SIDE]
    places = x + 1j * y - centre
    image = _scanned(_tissues(places, radius, inner, outer, rng), rng)

    angles = 2 * np.pi * np.arange(POINTS) / POINTS - np.pi / 2 + rng.normal(0, _LABEL_TURN)
    contours = []
    for edge in (inner, outer):
        slid = angles + _waves(_LABEL_ALONG / radius, rng)(angles)
        radii = edge(slid) + _waves(_LABEL_ACROSS, rng)(slid) + rng.normal(0, _LABEL_ACROSS / 2)
        contours.append(centre + radii * np.exp(1j * slid))
    points = np.concatenate(contours)
    return image, np.column_stack([points.real, points.imag])


def _tissues(places, radius, inner, outer, rng):
    """The grey level of each place, which is counted in pixels from the heart's centre."""
    anatomy = places / radius * np.exp(1j * rng.normal(0, _ANATOMY_TURN))
    blood = rng.uniform(130, 200)
    muscle = blood * rng.uniform(0.4, 0.62)
    image = 85 + 22 * _clouds(4, rng)

    def paint(depth, level):
        share = np.clip(depth + 0.5, 0, 1)
        image[:] += share * (level - image)

    def blob(centre, width, height, level, slip=0.12):
        offsets = anatomy - centre - complex(*rng.normal(0, slip, 2))
        stretched = offsets.real / width + 1j * offsets.imag / height
        edge = _outline(rng.uniform(0.8, 1.2), 0.1, rng)(np.angle(stretched))
        paint((edge - abs(stretched)) * radius * min(width, height), level)

    distances, angles = abs(places), np.angle(places)
    blob(1.5 - 0.3j, 1.0, 1.5, 18)  # the lung
    blob(-0.2 + 1.7j, 1.5, 0.8, muscle * rng.uniform(0.85, 1.25))  # the liver
    blob(-1.3 - 1.7j, 1.4, 0.4, 190)  # fat under the chest wall
    paint(
        outer(angles) + _waves(2, rng)(angles) - distances, 170
    )  # fat on the heart, here and there
    blob(-1.05, 0.9, 1.1, muscle)  # the right ventricle's wall,
    blob(-1.05, 0.75, 0.95, blood * rng.uniform(0.75, 1))  # and its blood
    paint(outer(angles) - distances, muscle + 7 * _clouds(3, rng))
    paint(inner(angles) - distances, blood + 16 * _clouds(3, rng))
    for centre in (0.42 - 0.3j, 0.2 + 0.48j):  # the papillary muscles, which the labels pass behind
        size = rng.uniform(0.08, 0.2)
        blob(centre, size, size, 1.1 * muscle, slip=0.07)
    return image


def _scanned(tissues, rng):
    """Blurred, unevenly lit by the coil, and with the Rician noise of a magnitude image."""
    signal = cv2.GaussianBlur(tissues, (0, 0), rng.uniform(0.8, 1.4))
    signal *= np.exp(0.15 * _clouds(30, rng))
    real, imaginary = rng.normal(0, rng.uniform(6, 12), (2, SIDE, SIDE))
    return np.hypot(signal + real, imaginary).clip(0, 255).astype(np.uint8)


def _outline(radius, roughness, rng):
    """A radius as a function of the angle."""
    waves = _waves(roughness, rng)
    return lambda angles: radius * (1 + waves(angles))


def _waves(deviation, rng):
    """A smooth random function of the angle."""
    orders = np.arange(1, 6)
    strengths = 1 / np.maximum(orders, 2) ** 1.5
    strengths *= deviation / np.linalg.norm(strengths)
    weights = strengths * (rng.normal(size=5) + 1j * rng.normal(size=5))
    return lambda angles: np.polyval([*weights[::-1], 0], np.exp(1j * angles)).real


def _clouds(width, rng):
    """Smooth noise of about unit deviation, whose features are `width` pixels across."""
    nodes = max(2, SIDE // (2 * width))
    return cv2.resize(rng.normal(size=(nodes, nodes)), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
