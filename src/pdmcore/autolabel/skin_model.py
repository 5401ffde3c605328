"""A Gaussian model of skin's chrominance (Vasconcelos and Tavares, equations 1 and 2)."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from pdmcore._base.arrays import Array, ImageLike
from pdmcore.autolabel import kernels
from pdmcore.autolabel.photo import Channels, colour_photo
from pdmcore.errors import InputError
from pdmcore.images import as_pixels

Space = Literal["ycbcr", "ratios"]

# Added to a trained model's deviations, so that one flat patch still covers its owner's shading:
# about the spread within one evenly lit hand.
_LEAST_DEVIATION = {"ycbcr": 3.0, "ratios": 0.01}


@dataclass(frozen=True)
class SkinModel:
    """A Gaussian model of skin's chrominance. `SkinModel.train` learns one from your own photos.

    Attributes:
        mean: the mean (red, blue) chrominance.
        covariance: its 2×2 covariance.
        space: "ycbcr" for 8-bit Cr and Cb, with the chroma of dark pixels raised to what it would
            be in good light; or "ratios" for R and B over R + G + B.
    """

    mean: tuple[float, float]
    covariance: tuple[tuple[float, float], tuple[float, float]]
    space: Space = "ycbcr"

    def __post_init__(self) -> None:
        _check_space(self.space)
        if np.shape(self.mean) != (2,) or np.shape(self.covariance) != (2, 2):
            raise InputError("a skin model needs a mean of two values and a 2×2 covariance")
        if not (np.linalg.eigvalsh(self.covariance) > 0).all():
            raise InputError("a skin model's covariance must be positive definite")

    @classmethod
    def train(
        cls,
        images: Iterable[ImageLike],
        masks: Iterable[ImageLike] | None = None,
        *,
        space: Space = "ycbcr",
        channels: Channels = "bgr",
    ) -> "SkinModel":
        """Learns a model from samples of skin. Each image counts equally, whatever its size.

        Args:
            images: colour pictures. Without `masks`, they must show nothing but skin.
            masks: one for each image and of its size, white or True on the skin.
            space: "ycbcr" or "ratios".
            channels: "bgr" or "rgb", the order of an array's colours.
        """
        _check_space(space)
        photos = list(images)
        chosen = [None] * len(photos) if masks is None else list(masks)
        if not photos or len(chosen) != len(photos):
            raise InputError(f"{len(photos)} skin samples were given, with {len(chosen)} masks")
        means, spreads = [], []
        for index, (image, mask) in enumerate(zip(photos, chosen, strict=True)):
            pixels = colour_photo(image, channels)
            if mask is not None:
                marks = np.atleast_3d(as_pixels(mask))[..., :3].max(axis=2)
                if marks.shape != pixels.shape[:2] or not marks.any():
                    raise InputError(f"skin mask {index} is empty, or not the size of its image")
                pixels = pixels[marks > marks.max() / 2]
            planes = kernels.chrominance(pixels.ravel(), space == "ratios").astype(float)
            means.append(planes.mean(axis=1))
            spreads.append(np.cov(planes, bias=True))
        covariance = np.mean(spreads, axis=0) + np.cov(np.transpose(means), bias=True)
        (rr, rb), (_, bb) = (covariance + _LEAST_DEVIATION[space] ** 2 * np.eye(2)).tolist()
        red, blue = np.mean(means, axis=0).tolist()
        return cls((red, blue), ((rr, rb), (rb, bb)), space)

    def probability(self, image: ImageLike, *, channels: Channels = "bgr") -> Array:
        """The skin probability map: (height, width) float32, 1 at the model's mean colour."""
        return self.score(colour_photo(image, channels))

    def score(self, pixels: Array) -> Array:
        """The probabilities (...) of BGR uint8 colours (..., 3), with no conversion or check."""
        mean, precision = np.array(self.mean, float), np.linalg.inv(self.covariance)
        flat = kernels.skin_probability(pixels.ravel(), self.space == "ratios", mean, precision)
        return flat.reshape(pixels.shape[:-1])


def _check_space(space: str) -> None:
    if space not in _LEAST_DEVIATION:
        raise InputError(f"the colour space must be 'ycbcr' or 'ratios', not {space!r}")


# The means are the paper's, which gives no covariance.
# The face's covariance is rounded from the spread of skin over web photos.
# The hand's is about half of that, as hands lack lips and make-up.
HAND_SKIN = SkinModel((152, 111), ((110, -60), (-60, 75)))
FACE_SKIN = SkinModel((149, 106), ((260, -110), (-110, 125)))
