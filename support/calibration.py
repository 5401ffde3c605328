"""Provoking fits to fail, and measuring how well the model knows. Tests and benchmarks share it."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit
from scipy.stats import mannwhitneyu

from pdmcore import synthetic
from pdmcore.training.examples.augmentation import Picture
from pdmcore.training.examples.content import DisplacePart
from pdmcore.training.states import as_complex, as_pairs, longer_side
from support.scenes import covered

LEVELS = (0.2, 0.5, 0.75, 0.9)  # the confidences at which the bins part


@dataclass
class Outcomes:
    """One row for each fit. Lengths are shares of the object's longer side."""

    confidence: np.ndarray
    right: np.ndarray
    errors: np.ndarray  # (fits, points), as are the rest
    uncertainty: np.ndarray
    visibility: np.ndarray
    visible: np.ndarray

    @classmethod
    def of(cls, model, results):
        """From triples of a fit, its true points and which of those are in view."""
        fits, labels, visible = zip(*results, strict=True)
        visible = np.array(visible)
        sizes = np.ptp(labels, axis=1).max(axis=1, keepdims=True)
        errors = np.linalg.norm(np.subtract([fit.points for fit in fits], labels), axis=-1) / sizes
        astray = visible & (errors > model.training["point_tolerance"])
        return cls(
            confidence=np.array([fit.confidence for fit in fits]),
            right=(errors.mean(axis=1) < model.training["tolerance"]) & ~astray.any(axis=1),
            errors=errors,
            uncertainty=np.array([fit.uncertainty for fit in fits]) / sizes,
            visibility=np.array([fit.visibility for fit in fits]),
            visible=visible,
        )

    def one_part_astray(self):
        """Which fits are close on the whole, but have a point that is over 15% off."""
        return (self.errors.max(axis=1) > 0.15) & (np.median(self.errors, axis=1) < 0.015)

    def astray_auc(self):
        """How well uncertainty tells the visible points that are over 15% off."""
        return auc(self.uncertainty[self.visible], self.errors[self.visible] > 0.15)

    def hidden_auc(self):
        return auc(self.visibility.ravel(), self.visible.ravel())


def auc(scores, is_positive):
    """The chance that a positive outscores a negative; NaN if there are not both."""
    positive, negative = scores[is_positive], scores[~is_positive]
    if len(positive) == 0 or len(negative) == 0:
        return np.nan
    return mannwhitneyu(positive, negative).statistic / (len(positive) * len(negative))


def reliability(confidence, right):
    """For each bin that has fits: their mean confidence, the share that is right, their number."""
    bins = np.digitize(confidence, LEVELS)
    members = [bins == number for number in np.unique(bins)]
    return np.array([(confidence[own].mean(), right[own].mean(), own.sum()) for own in members])


def calibration_error(confidence, right):
    """The mean gap between the bins' confidence and their share right, weighted by their sizes."""
    stated, true, counts = reliability(confidence, right).T
    return np.average(abs(stated - true), weights=counts)


def excess_log_odds(confidence, right):
    """How far the confidences' log odds must be lowered, for their mean to be the share right."""
    log_odds = logit(np.clip(confidence, 1e-4, 1 - 1e-4))
    return brentq(lambda excess: expit(log_odds - excess).mean() - right.mean(), -20, 20)


def displaced(labels, shift, zoom):
    """The box round the labels, moved by a share of its sides and resized."""
    centre, size = (labels.min(axis=0) + labels.max(axis=0)) / 2, np.ptp(labels, axis=0)
    return (*(centre + (shift - zoom / 2) * size), *(centre + (shift + zoom / 2) * size))


def with_cover(image, labels, rng):
    """The image with a flat disc over one point and those round it; and which are still in view."""
    centre = rng.choice(labels)
    radius = np.ptp(labels, axis=0).max() * rng.uniform(0.1, 0.35)
    picture = covered(image, [centre], radius, int(rng.integers(256)))
    return picture, np.linalg.norm(labels - centre, axis=1) > radius


def provoked_fits(model, image, labels, rng):
    """Results for `Outcomes.of`: from a fair box, from one far off, and twice with a cover."""
    in_view = np.ones(len(labels), bool)
    fair = displaced(labels, rng.uniform(-0.08, 0.08, 2), rng.uniform(0.9, 1.1))
    far_off = displaced(labels, rng.normal(0, 0.35, 2), np.exp(rng.normal(0, 0.3)))
    yield model.fit(image, fair), labels, in_view
    yield model.fit(image, far_off), labels, in_view
    for _ in range(2):
        picture, visible = with_cover(image, labels, rng)
        yield model.fit(picture, fair), labels, visible


def all_provoked_fits(model, pictures):
    """`provoked_fits` of each pair of an image and its points, the same ones every time."""
    rng = np.random.default_rng(0)
    return [one for picture in pictures for one in provoked_fits(model, *picture, rng)]


def fits_with_a_finger_moved(model, pictures):
    """Results for `Outcomes.of`: rendered hands with a tip dragged away, from their old points."""
    rng, results = np.random.default_rng(0), []
    for image, labels in pictures:
        points = as_complex(labels)
        picture = Picture(image, points, float(longer_side(points)))
        is_tip = np.isin(range(len(points)), synthetic.TIPS)
        DisplacePart(is_tip / is_tip.sum())(picture, rng)
        fit = model.fit(picture.image, start=labels)
        results.append((fit, as_pairs(picture.points), np.ones(len(labels), bool)))
    return results
