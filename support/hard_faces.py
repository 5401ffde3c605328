"""Labelled faces made hard to find: turned, covered or badly lit. Labels have iBUG's 68 points."""

import cv2
import numpy as np

from support.scenes import moved, noisy

EYES = slice(36, 48)
MOUTH = slice(48, 68)


def size_of(labels):
    return np.ptp(labels, axis=0).max()


def across_face(image, labels, angle):
    """Each pixel's distance from the face's centre in one direction, in face sizes."""
    y, x = np.indices(image.shape[:2], np.float32)
    centre_x, centre_y = labels.mean(axis=0)
    return ((x - centre_x) * np.cos(angle) + (y - centre_y) * np.sin(angle)) / size_of(labels)


def tilted(image, labels, rng):
    """Rolled by 20° to 45°."""
    return moved(image, labels, degrees=rng.choice([-1, 1]) * rng.uniform(20, 45))


def turned(image, labels, rng):
    """Wrapped round an upright cylinder, which is turned by 25° to 45°, and rolled a little."""
    centre = (labels[:, 0].min() + labels[:, 0].max()) / 2
    radius = 0.55 * np.ptp(labels[:, 0])
    yaw = np.radians(rng.choice([-1, 1]) * rng.uniform(25, 45))
    # The rim of the cylinder stays in place, and the turn grows towards its middle.
    bearings = np.linspace(-np.pi / 2, np.pi / 2, 50)
    old = np.r_[-1e4, centre + radius * np.sin(bearings), 1e4]
    new = np.r_[-1e4, centre + radius * np.sin(bearings + yaw * np.cos(bearings)), 1e4]
    y, x = np.indices(image.shape[:2], np.float32)
    warped = cv2.remap(image, np.interp(x, new, old).astype(np.float32), y, cv2.INTER_LINEAR)
    points = np.column_stack([np.interp(labels[:, 0], old, new), labels[:, 1]])
    return moved(warped, points, degrees=rng.uniform(-20, 20))


def covered(image, labels, rng):
    """Behind dark glasses, a mask, or a piece of the picture's own surroundings."""
    size = size_of(labels)
    mask = np.zeros(image.shape[:2], np.uint8)
    cover = np.roll(image[::-1], rng.integers(size / 2, size, 2), axis=(0, 1))
    kind = rng.integers(4)
    if kind == 0:
        cover = np.full_like(image, rng.integers(40))
        ovals = [(eye.mean(axis=0), (0.38, 0.26), 0) for eye in np.split(labels[EYES], 2)]
    elif kind == 1:
        ovals = [(labels[MOUTH].mean(axis=0), (0.75, 0.45), rng.uniform(-20, 20))]
    else:
        ovals = [(rng.choice(labels), rng.uniform(0.35, 0.8, 2), rng.uniform(0, 180))]
    for centre, sides, degrees in ovals:
        cv2.ellipse(mask, (tuple(centre), tuple(size * np.array(sides)), degrees), 255, -1)
    share = cv2.GaussianBlur(mask, (0, 0), 1).astype(np.float32) / 255
    return cv2.blendLinear(cover, image, share, 1 - share), labels


def badly_lit(image, labels, rng):
    """Very dark, burnt out, lit from one side, or under a hard shadow."""
    kind = rng.integers(4)
    along = across_face(image, labels, rng.uniform(0, 2 * np.pi))
    if kind == 0:
        light = np.full_like(along, rng.uniform(0.06, 0.2))
    elif kind == 1:
        light = np.full_like(along, rng.uniform(1.8, 2.8))
    elif kind == 2:
        light = np.interp(along, (-0.2, 0.3), (0.05, 1.3))
    else:
        light = np.interp(np.sin(along * rng.uniform(4, 12)), (-0.2, 0.2), (0.25, 1.2))
    lit = (np.atleast_3d(image) * light[..., None]).clip(0, 255).astype(np.uint8)
    return noisy(lit.reshape(image.shape), 2, rng), labels


def two_at_once(image, labels, rng):
    first, second = rng.permutation([turned, covered, badly_lit])[:2]
    return second(*first(image, labels, rng), rng)


HARDSHIPS = {
    "tilted": tilted,
    "turned": turned,
    "covered": covered,
    "badly lit": badly_lit,
    "two at once": two_at_once,
}


def hard_faces(data, hardship, seed=0):
    """Each of a Dataset's faces under one hardship, as an image and its labels."""
    rng = np.random.default_rng(seed)
    return [hardship(data.image(index), labels, rng) for index, labels in enumerate(data.shapes)]


def off_centre(image, labels, rng):
    """In a picture that is 60% wider on one side, and up to that much higher."""
    height, width = image.shape[:2]
    left = rng.choice([0, round(0.6 * width)])
    top = round(0.6 * height * rng.random())
    right = round(0.6 * width) - left
    padded = cv2.copyMakeBorder(image, top, 0, left, right, cv2.BORDER_REPLICATE)
    return padded, labels + np.array([left, top])


def without_face(image, labels):
    """The face painted out, and the picture upside down, as it may show other people too."""
    centre = labels.mean(axis=0)
    hull = cv2.convexHull((centre + 1.2 * (labels - centre)).astype(np.int32))
    mask = cv2.fillConvexPoly(np.zeros(image.shape[:2], np.uint8), hull, 255)
    return cv2.inpaint(image, mask, 2, cv2.INPAINT_TELEA)[::-1]
