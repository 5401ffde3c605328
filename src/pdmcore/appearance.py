"""An AAM's texture model and combined appearance model, and the pictures that they make."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pdmcore.arrays import Array
from pdmcore.errors import InputError
from pdmcore.mesh import locate
from pdmcore.shape.model import ShapeModel

# A picture shows the object's textures with this mean and deviation, in grey levels.
_BRIGHTNESS, _CONTRAST = 140, 36
_BORDER = 0.15  # round the mean shape, as a share of its size


@dataclass(frozen=True, eq=False, repr=False)
class Appearance:
    """Equations 5 to 7 of Vasconcelos and Tavares.

    A texture is `texture_mean + b_g @ texture_modes`. Appearance parameters c give
    `c @ modes`, which is `shape_weights * b_s` followed by `b_g`.

    Attributes:
        texture_mean: (channels, pixels), normalised. The channels are grey; or grey, blue − grey
            and red − grey; or eight gradient orientations.
        texture_modes: (t, channels, pixels), orthonormal; `texture_variances` is (t,).
        shape_weights: (shape modes,), which put shape parameters in the texture's units.
        modes: (k, shape modes + t), orthonormal; `variances` is (k,).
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

    def split(self, parameters: Any = ()) -> tuple[Array, Array]:
        """The shape parameters and the texture parameters for appearance parameters."""
        both = _padded(parameters, len(self.modes)) @ self.modes
        count = len(self.shape_weights)
        return both[:count] / self.shape_weights, both[count:]

    def render(self, shape_parameters: Any = (), texture_parameters: Any = ()) -> Array:
        """A texture drawn on a shape, over black: BGR, uint8. Parameters left off are 0."""
        from scipy.ndimage import distance_transform_edt, map_coordinates

        weights = _padded(texture_parameters, len(self.texture_modes))
        colours = self._colours(self.texture_mean + np.tensordot(weights, self.texture_modes, 1))
        # The texture as an image, spread outwards so that its rim can be interpolated.
        origin = self.pixels.min(axis=0)
        columns, rows = np.rint((self.pixels - origin) / self.spacing).astype(int).T
        index = np.full((rows.max() + 1, columns.max() + 1), -1)
        index[rows, columns] = np.arange(len(rows))
        nearest = distance_transform_edt(index < 0, return_distances=False, return_indices=True)
        flat = colours[:, index[tuple(nearest)]]

        mean = self.shape_model.mean
        size = np.ptp(mean, axis=0).max()
        step = min(float(self.spacing), size / 200)
        x, y = (
            np.arange(axis.min() - _BORDER * size, axis.max() + _BORDER * size, step)
            for axis in mean.T
        )
        shape = self.shape_model.instance(shape_parameters) @ (1, 1j)
        owner, u, v = locate(shape, self.triangles, (x + 1j * y[:, None]).ravel())
        shown = owner >= 0
        shares = np.stack([1 - u - v, u, v], axis=1)[shown, :, None]
        places = ((mean[self.triangles[owner[shown]]] * shares).sum(axis=1) - origin) / self.spacing
        picture = np.zeros((len(owner), 3))
        for channel, plane in enumerate(flat):
            picture[shown, channel] = map_coordinates(
                plane, places.T[::-1], order=1, mode="nearest"
            )
        return picture.reshape(len(y), len(x), 3).clip(0, 255).astype(np.uint8)

    def _colours(self, texture: Array) -> Array:
        if len(texture) != 3:
            level = np.square(texture).sum(axis=0) if len(texture) > 1 else texture[0]
            level = (level - level.mean()) / (level.std() + 1e-6) if len(texture) > 1 else level
            return np.tile(_BRIGHTNESS + _CONTRAST * level, (3, 1))
        grey = _BRIGHTNESS + _CONTRAST * texture[0]
        blue, red = _CONTRAST * texture[1:] + self.tint[:, None]
        return np.asarray(grey + np.stack([blue, -(blue + red) / 2, red]))


def _padded(parameters: Any, count: int) -> Array:
    given = np.atleast_1d(np.asarray(parameters, float))
    if given.ndim != 1 or len(given) > count:
        raise InputError(f"parameters of shape {given.shape} were given for {count} modes")
    return np.pad(given, (0, count - len(given)))
