"""The texture model and the combined appearance model."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.model.packed_modes import pack_modes
from pdmcore.model.parts.features import Texture
from pdmcore.model.parts.whole import AppearancePart
from pdmcore.shape.pca import principal_components
from pdmcore.training.examples.crops import GREY_WEIGHTS
from pdmcore.training.folds import FINAL, FOLDS
from pdmcore.training.session import Session
from pdmcore.training.states import POSE_TERMS, as_pairs
from pdmcore.training.steps.textures import TextureLayout

PIXELS_PER_SAMPLE = 1.5
"""The resolution at which a photo is drawn for its texture."""

_TEXTURE_BYTES = 200e6  # the most that the photos' textures take together
_PHOTO_RANGE = (4 * FOLDS, 600)  # how many photos the models are built from, if there are more
_MARGIN = 0.1  # drawn beyond a texture, as a share of the object's size
_LEAST_VARIANCE = 1e-9  # so that blank images, or equal shapes, still give a weight

# The mean colour needs only a few photos, at a low resolution.
_TINT_PHOTOS = 50
_TINT_WIDTH = 40  # pixels across the object
_TINT_MARGIN = 0.2  # as a share of the object's size
_TINT_STRIDE = 7  # texture pixels


@dataclass(frozen=True, kw_only=True)
class LinearModel:
    """Principal components of some rows, and those rows' scores on them."""

    mean: Array
    modes: Array
    variances: Array
    scores: Array

    @classmethod
    def of(cls, rows: Array, variance: float) -> Self:
        """The model that keeps this share of the variance."""
        mean = rows.mean(axis=0)
        offsets = rows - mean
        modes, variances = principal_components(offsets, variance=variance)
        return cls(mean=mean, modes=modes, variances=variances, scores=offsets @ modes.T)


@dataclass(frozen=True, kw_only=True)
class CombinedModel:
    """A model of [shape weights × shape parameters, texture parameters]."""

    texture: LinearModel
    shape_weights: Array
    combined: LinearModel

    @property
    def to_shape(self) -> Array:
        """The matrix from appearance parameters to shape parameters."""
        return np.asarray(self.combined.modes[:, : len(self.shape_weights)] / self.shape_weights)


class AppearanceData:
    """The training photos' textures and shapes, from which each model is built.

    Attributes:
        photos: the indices of the examples that are used, none of them warped.
        states, textures: a row for each of those.
    """

    def __init__(
        self,
        session: Session,
        layout: TextureLayout,
        *,
        texture_variance: float,
        appearance_variance: float,
    ) -> None:
        self.session = session
        self.layout = layout
        self._texture_variance = texture_variance
        self._appearance_variance = appearance_variance
        bytes_each = np.float32().nbytes * len(layout.pixels) * layout.texture.channels
        most = int(np.clip(_TEXTURE_BYTES / bytes_each, *_PHOTO_RANGE))
        n_photos = session.examples.n_samples
        self.photos = np.linspace(0, n_photos - 1, min(n_photos, most)).round().astype(int)
        self.states = session.basis.states(session.examples.points[self.photos])
        self.textures = self.sample(layout.texture)

    def sample(self, texture: Texture) -> Array:
        """A texture of each photo, at its labels."""
        examples, basis = self.session.examples, self.session.detailed
        sampler = basis.sampler(texture=texture)
        rows = []
        for index in self.photos:
            rendering = examples.draw(
                index,
                scale=PIXELS_PER_SAMPLE * texture.scale,
                margin=_MARGIN + texture.band / basis.extent,
                colour=True,
            )
            labelled = rendering.place(basis.states(examples.points[[index]]))
            rows.append(sampler.texture(rendering.image, labelled)[0])
        return np.array(rows)

    def seen_by(self, model: int) -> Array:
        """Marks the photos that a model is trained on."""
        return np.asarray(self.session.example_folds[self.photos] != model)

    def texture_model(self, model: int) -> LinearModel:
        """One model's principal components of texture."""
        self.session.monitor.check()
        return LinearModel.of(self.textures[self.seen_by(model)], self._texture_variance)

    def combined_model(self, model: int, *, free_shape: float = 0) -> CombinedModel:
        """Shape and texture get equal total variance, as Cootes and Taylor suggest.

        Args:
            free_shape: each shape mode gets this share of its variance again, with no tie to the
                texture. That comes as made-up rows of the mean texture, after those of the photos.
        """
        texture = self.texture_model(model)
        shapes = self.states[self.seen_by(model), POSE_TERMS:]
        texture_total = texture.variances.sum() + _LEAST_VARIANCE
        shape_total = shapes.var(axis=0).sum() * len(shapes) / max(len(shapes) - 1, 1)
        weight = np.sqrt(texture_total / (shape_total + _LEAST_VARIANCE))
        both = np.hstack([weight * shapes, texture.scores], dtype=float)
        degrees_of_freedom = max(len(shapes) - 1, 1)
        if free_shape > 0:
            sizes = weight * self.session.basis.deviations
            sizes *= np.sqrt(free_shape * degrees_of_freedom / 2)
            moves = sizes[:, None] * np.eye(len(sizes), both.shape[1])
            both = np.vstack([both, both.mean(axis=0) + moves, both.mean(axis=0) - moves])
        combined = LinearModel.of(both, self._appearance_variance)
        variances = np.square(combined.scores).sum(axis=0) / degrees_of_freedom
        return CombinedModel(
            texture=texture,
            shape_weights=np.full(shapes.shape[1], weight),
            combined=replace(combined, variances=variances),
        )

    def part(self) -> AppearancePart:
        """The models from all the data, for the file."""
        models = self.combined_model(FINAL)
        by_channel = (self.layout.texture.channels, len(self.layout.pixels))
        return AppearancePart(
            texture_mean=models.texture.mean.reshape(by_channel),
            packed_texture_modes=pack_modes(models.texture.modes, models.texture.variances),
            texture_variances=models.texture.variances,
            shape_weights=models.shape_weights,
            modes=models.combined.modes,
            variances=models.combined.variances,
            triangles=self.layout.texture.triangles,
            pixels=as_pairs(self.layout.pixels),
            spacing=self.layout.spacing,
            tint=self._tint(),
        )

    def _tint(self) -> Array:
        """The objects' mean blue − grey and red − grey, which normalised textures have lost."""
        examples = self.session.examples
        colours = []
        for index in self.photos[:_TINT_PHOTOS]:
            rendering = examples.draw(
                index, scale=_TINT_WIDTH / examples.extent, margin=_TINT_MARGIN, colour=True
            )
            image = np.atleast_3d(rendering.image)
            x, y = as_pairs(rendering.to_image(self.layout.pixels[::_TINT_STRIDE])).astype(int).T
            picked = image[y.clip(0, image.shape[0] - 1), x.clip(0, image.shape[1] - 1)]
            colours.append(np.broadcast_to(picked.mean(axis=0), 3))
        blue, _, red = colour = np.mean(colours, axis=0)
        return np.asarray([blue, red] - GREY_WEIGHTS @ colour)
