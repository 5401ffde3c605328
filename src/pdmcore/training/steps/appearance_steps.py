"""The two steps that match an appearance model: Cootes's search, and Gauss-Newton iterations.

The constants were tuned on the training images of the data sets in support/trials.py.
"""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.model.parts.steps import AppearanceStep, GaussNewtonStep
from pdmcore.training.folds import MODELS
from pdmcore.training.states import POSE_TERMS, as_pairs, corners
from pdmcore.training.steps.appearance import PIXELS_PER_SAMPLE, AppearanceData, CombinedModel
from pdmcore.training.steps.textures import TextureLayout

_LIMIT = 3  # deviations, within which the appearance parameters are held
# A few dozen photos tie each pose to the texture of whoever showed it. So the search's model has
# this share of the shapes' variance again, free of any texture.
_FREE_SHAPE = 0.4
_DISPLACEMENT = 1.2  # texture pixels, by which the update matrix's examples are out of place
# One parameter is displaced by this share of _DISPLACEMENT, or of its deviation if that is less.
_PARAMETER_DISPLACEMENT = 0.5
_LEAST_DISPLACED_PHOTOS = 48
_DISPLACEMENT_PAIRS = 6  # on each photo
_MARGIN = 0.15  # drawn round a displaced object, as a share of its size
_MARGIN_PIXELS = 5  # texture pixels that are added to _MARGIN
_SHAPE_NOISE = 1e-5  # the variance of a shape parameter that no appearance mode explains
_DAMPING = 1e-3  # added to the diagonals of the update's normal equations, relative to their size
_TINY = 1e-9  # keeps blank images from dividing by zero

_REFINING_MODES = 32
_INDEPENDENT_PIXELS = 50  # neighbours err together, so a whole texture counts as this many
_LEAST_PIXEL_VARIANCE = 1e-6


def search_steps(
    data: AppearanceData, levels: list[TextureLayout], iterations: int, rng: np.random.Generator
) -> list[tuple[AppearanceStep, ...]]:
    """Each model's search over the combined parameters, with one step for each level."""
    textures = [data.sample(level.texture) for level in levels]
    steps = []
    for model in data.session.monitor.each("training", range(MODELS)):
        seen = data.seen_by(model)
        search = _Search(data, seen, data.combined_model(model, free_shape=_FREE_SHAPE))
        own = [
            search.step(level, rows[seen], iterations, rng)
            for level, rows in zip(levels, textures, strict=True)
        ]
        steps.append(tuple(own))
    return steps


class _Search:
    """One model's combined parameters, and the photos that it has seen."""

    def __init__(self, data: AppearanceData, seen: Array, models: CombinedModel) -> None:
        self._session = data.session
        self._photos = data.photos[seen]
        self._states = data.states[seen]
        self._scores = models.combined.scores.astype(np.float32)
        self._variances = models.combined.variances
        self._to_shape = models.to_shape

    def step(
        self, level: TextureLayout, textures: Array, iterations: int, rng: np.random.Generator
    ) -> AppearanceStep:
        """The model's texture at one resolution, and the update matrix for its residuals."""
        mean = textures.mean(axis=0)
        to_texture = np.linalg.pinv(self._scores)[:, : len(textures)] @ (textures - mean)
        deviations = self._displacements(level)
        jacobian, energy = self._jacobian(level, mean, to_texture, deviations, rng)
        # Pixels whose residuals vary a lot count for less.
        weighted = jacobian / (energy + energy.mean() + _TINY)
        hessian = (weighted @ jacobian.T).astype(float)
        damping = _DAMPING * (np.trace(hessian) / len(hessian) + _TINY)
        inverse = np.linalg.inv(hessian + damping * np.eye(len(hessian)))
        return AppearanceStep(
            to_shape=self._to_shape,
            from_shape=self._from_shape(),
            limits=_LIMIT * np.sqrt(self._variances),
            iterations=iterations,
            texture=level.texture,
            mean=mean,
            to_texture=to_texture,
            update=-(deviations[:, None] * inverse).astype(np.float32) @ weighted,
        )

    def _from_shape(self) -> Array:
        """The matrix from a shape to its likeliest appearance parameters."""
        cross_covariance = self._to_shape.T * self._variances
        covariance = cross_covariance @ self._to_shape
        noise = _SHAPE_NOISE * np.eye(len(covariance))
        return np.linalg.solve(covariance + noise, cross_covariance)

    def _displacements(self, level: TextureLayout) -> Array:
        """The deviation by which each pose term and appearance parameter is displaced."""
        reach = _DISPLACEMENT * level.spacing * np.sqrt(self._session.basis.n_points)
        within_reach = reach / (np.linalg.norm(self._to_shape, axis=1) + _TINY)
        parameters = _PARAMETER_DISPLACEMENT * np.minimum(np.sqrt(self._variances), within_reach)
        return np.concatenate([np.full(POSE_TERMS, reach), parameters])

    def _jacobian(
        self,
        level: TextureLayout,
        mean: Array,
        to_texture: Array,
        deviations: Array,
        rng: np.random.Generator,
    ) -> tuple[Array, Array]:
        """The residuals' regression on unit displacements, and each pixel's sum of squares."""
        examples, basis = self._session.examples, self._session.basis
        sampler = basis.sampler(texture=level.texture)
        n_terms = len(deviations)
        gram = _DAMPING * np.eye(n_terms)
        moments = np.zeros((n_terms, len(mean)), np.float32)
        energy = np.zeros(len(mean), np.float32)
        n_photos = max(_LEAST_DISPLACED_PHOTOS, n_terms)
        for row in np.resize(rng.permutation(len(self._photos)), n_photos):
            # Displacements come in opposite pairs, so that the photo's own residual cancels.
            units = rng.standard_normal((_DISPLACEMENT_PAIRS, n_terms)).astype(np.float32)
            units = np.vstack([units, -units])
            pose, parameters = np.hsplit((units * deviations).astype(np.float32), [POSE_TERMS])
            changes = np.hstack([pose, parameters @ self._to_shape])
            displaced = basis.advance(np.tile(self._states[row], (len(units), 1)), changes)
            rendering = examples.draw(
                self._photos[row],
                scale=PIXELS_PER_SAMPLE * level.texture.scale,
                margin=_MARGIN + _MARGIN_PIXELS * level.spacing / basis.extent,
                colour=True,
            )
            modelled = mean + (self._scores[row] + parameters) @ to_texture
            residuals = modelled - sampler.texture(rendering.image, rendering.place(displaced))
            gram += units.T @ units
            moments += units.T @ residuals
            energy += np.square(residuals).sum(axis=0)
        return np.linalg.inv(gram).astype(np.float32) @ moments, energy


def refining_steps(data: AppearanceData, iterations: int) -> list[GaussNewtonStep]:
    """Each model's Gauss-Newton step."""
    neighbours, slopes = _differences(data.layout)
    steps = []
    for model in range(MODELS):
        texture_model = data.texture_model(model)
        variance = float(data.textures[data.seen_by(model)].var(axis=0).mean())
        step = GaussNewtonStep(
            texture=data.layout.texture,
            iterations=iterations,
            neighbours=neighbours,
            slopes=slopes,
            mean=texture_model.mean,
            modes=texture_model.modes[:_REFINING_MODES],
            precision=_INDEPENDENT_PIXELS / len(neighbours) / (variance + _LEAST_PIXEL_VARIANCE),
        )
        steps.append(step)
    return steps


def _differences(layout: TextureLayout) -> tuple[Array, Array]:
    """Each pixel's four neighbours, and the factors that turn their differences into slopes."""
    low, _ = corners(layout.pixels)
    # The grid has an empty border, so that every pixel has four places beside it.
    x, y = np.rint(as_pairs(layout.pixels - low) / layout.spacing).astype(int).T + 1
    own = np.arange(len(x))
    grid = np.full((x.max() + 2, y.max() + 2), -1)
    grid[x, y] = own
    beside = np.stack([grid[x - 1, y], grid[x + 1, y], grid[x, y - 1], grid[x, y + 1]], axis=1)
    exists = beside >= 0
    spans = np.count_nonzero(exists.reshape(-1, 2, 2), axis=2)
    return np.where(exists, beside, own[:, None]), 1 / (np.maximum(spans, 1) * layout.spacing)
