"""An AAM's texture model and combined appearance model, and the pictures that they make."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from pdmcore._base.arrays import Array
from pdmcore._base.boxes import bounding_box
from pdmcore.errors import InputError
from pdmcore.model.packed_modes import unpack_modes
from pdmcore.shape.mesh import locate
from pdmcore.shape.model import ShapeModel

_BRIGHTNESS = 140  # the mean grey level at which a normalised texture is shown
_CONTRAST = 36  # the standard deviation at which a normalised texture is shown, in grey levels
_LEAST_DEVIATION = 1e-6  # so that a blank texture can be shown
_LEAST_PIXELS_ACROSS = 200  # across the object, in a rendered picture
_BORDER = 0.15  # round the mean shape, as a share of its size


@dataclass(frozen=True, eq=False, repr=False)
class Appearance:
    """Equations 5 to 7 of Vasconcelos and Tavares.

    A texture is `texture_mean + b_g @ texture_modes`. Appearance parameters c give
    `c @ modes`, which is `shape_weights * b_s` followed by `b_g`.

    Attributes:
        texture_mean: (channels, pixels), normalised. The channels are grey; or grey, blue − grey
            and red − grey; or eight gradient orientations.
        texture_modes: (t, channels, pixels), orthonormal.
        texture_variances: (t,), of each texture parameter.
        shape_weights: (shape modes,), which put shape parameters in the texture's units.
        modes: (k, shape modes + t), orthonormal.
        variances: (k,), of each appearance parameter.
        triangles: (triangles, 3) point indices.
        pixels: (pixels, 2), each texture pixel's x and y in the shape model's frame.
        spacing: the distance between those pixels.
        tint: the objects' mean blue − grey and red − grey, in grey levels.
    """

    shape_model: ShapeModel
    texture_mean: Array
    texture_modes: Array
    texture_variances: Array
    shape_weights: Array
    modes: Array
    variances: Array
    triangles: Array
    pixels: Array
    spacing: Array
    tint: Array

    @classmethod
    def from_tensors(cls, shape_model: ShapeModel, tensors: dict[str, Array]) -> Self:
        """The models that a file's `appearance` tensors hold."""
        fields = dict(tensors)
        if (packed := fields.pop("packed_texture_modes", None)) is not None:
            mean, count = fields["texture_mean"], len(fields["texture_variances"])
            modes = unpack_modes(packed, count, mean.size)
            fields["texture_modes"] = modes.reshape(count, *mean.shape)
        return cls(shape_model, **fields)

    def split(self, parameters: ArrayLike = ()) -> tuple[Array, Array]:
        """The shape parameters and the texture parameters for appearance parameters."""
        both = _padded(parameters, len(self.modes)) @ self.modes
        count = len(self.shape_weights)
        return both[:count] / self.shape_weights, both[count:]

    def render(self, shape_parameters: ArrayLike = (), texture_parameters: ArrayLike = ()) -> Array:
        """A texture drawn on a shape, over black: BGR, uint8. Parameters left off are 0."""
        from scipy.ndimage import map_coordinates

        weights = _padded(texture_parameters, len(self.texture_modes))
        texture = self.texture_mean + np.tensordot(weights, self.texture_modes, axes=1)
        planes = self._as_image(self._colours(texture))

        canvas = self._canvas()
        shape = self.shape_model.instance(shape_parameters) @ (1, 1j)
        owner, u, v = locate(shape, self.triangles, canvas.ravel())
        shown = owner >= 0
        barycentric = np.stack([1 - u - v, u, v], axis=1)[shown, :, None]
        corners = self.shape_model.mean[self.triangles[owner[shown]]]
        x, y = self._in_pixels((corners * barycentric).sum(axis=1)).T
        picture = np.zeros((canvas.size, 3))
        for channel, plane in enumerate(planes):
            picture[shown, channel] = map_coordinates(plane, (y, x), order=1, mode="nearest")
        return picture.reshape(*canvas.shape, 3).clip(0, 255).astype(np.uint8)

    def _in_pixels(self, places: Array) -> Array:
        """Places (n, 2) on the mean shape, counted in texture pixels."""
        return np.asarray((places - self.pixels.min(axis=0)) / self.spacing)

    def _as_image(self, colours: Array) -> Array:
        """(3, pixels) as (3, H, W), spread outwards so that the rim can be interpolated."""
        from scipy.ndimage import distance_transform_edt

        columns, rows = np.rint(self._in_pixels(self.pixels)).astype(int).T
        index = np.full((rows.max() + 1, columns.max() + 1), -1)
        index[rows, columns] = np.arange(len(rows))
        nearest = distance_transform_edt(index < 0, return_distances=False, return_indices=True)
        return np.asarray(colours[:, index[tuple(nearest)]])

    def _canvas(self) -> Array:
        """The place x + iy in the model's frame of each pixel of a picture."""
        left, top, right, bottom = bounding_box(self.shape_model.mean)
        size = max(right - left, bottom - top)
        step = min(float(self.spacing), size / _LEAST_PIXELS_ACROSS)
        border = _BORDER * size
        x = np.arange(left - border, right + border, step)
        y = np.arange(top - border, bottom + border, step)
        return np.asarray(x + 1j * y[:, None])

    def _colours(self, texture: Array) -> Array:
        """A normalised texture (channels, pixels) as blue, green and red."""
        if len(texture) == 3:
            grey = _BRIGHTNESS + _CONTRAST * texture[0]
            blue, red = _CONTRAST * texture[1:] + self.tint[:, None]
            return np.asarray(grey + np.stack([blue, -(blue + red) / 2, red]))
        if len(texture) == 1:
            level = texture[0]
        else:  # orientations are shown by their strength
            strength = np.square(texture).sum(axis=0)
            level = (strength - strength.mean()) / (strength.std() + _LEAST_DEVIATION)
        return np.tile(_BRIGHTNESS + _CONTRAST * level, (3, 1))


def _padded(parameters: ArrayLike, count: int) -> Array:
    try:
        given = np.atleast_1d(np.asarray(parameters, float))
    except (TypeError, ValueError) as error:
        raise InputError(f"parameters must be numbers, not {parameters!r}") from error
    if given.ndim != 1 or len(given) > count:
        raise InputError(f"parameters of shape {given.shape} were given for {count} modes")
    return np.pad(given, (0, count - len(given)))
