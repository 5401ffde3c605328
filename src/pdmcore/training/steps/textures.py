"""Laying texture pixels over the mean shape's triangles."""

from dataclasses import dataclass, replace

import numpy as np

from pdmcore import _core
from pdmcore._base.arrays import Array
from pdmcore.errors import InputError
from pdmcore.model.parts.features import Texture
from pdmcore.shape import mesh
from pdmcore.training.session import Session
from pdmcore.training.solvers.stage import Patches
from pdmcore.training.states import ShapeBasis, corners, transformed

CHANNELS = {"grey": 1, "colour": 3, "gradient": _core.CELL_CHANNELS}

_SAMPLES_PER_GRADIENT_PIXEL = 2.0  # a gradient pixel is a blurred cell, which pools several
_LEAST_AREA = 0.002  # of the triangles, as a share of a square on the object's longer side
_LEAST_THICKNESS = 0.002  # of the mean shape, whose size is 1, for it to be triangulated
_PATCH_GAP = 1.5  # texture pixels between patches, which so overlap as descriptors do
_MOST_PATCHES = 80
_SLIP_EXAMPLES = 100  # enough for a steady mean texture
_SLIP_REACH = 3  # how far beyond the labels slipped textures are read, in widths of their band


@dataclass(frozen=True, kw_only=True)
class TextureLayout:
    """A texture, and its pixels' places in the model's frame, `spacing` apart."""

    texture: Texture
    pixels: Array
    spacing: float

    def subset(self, kept: Array) -> "TextureLayout":
        """The layout of some of the pixels, whose indices rise."""
        texture = replace(
            self.texture,
            places=self.texture.places[kept],
            ends=np.searchsorted(kept, self.texture.ends),
        )
        return TextureLayout(texture=texture, pixels=self.pixels[kept], spacing=self.spacing)

    def patches(self, basis: ShapeBasis) -> Patches | None:
        """The gradient pixels nearest to each of some landmarks, if the texture has such pixels."""
        count = _core.DESCRIPTOR_SIZE // _core.CELL_CHANNELS
        if self.texture.channels != _core.CELL_CHANNELS or len(self.pixels) < count:
            return None
        points = basis.spread_points(_PATCH_GAP * self.spacing, _MOST_PATCHES)
        nearest = np.argsort(abs(basis.mean[points, None] - self.pixels), axis=1)[:, :count, None]
        columns = nearest * _core.CELL_CHANNELS + np.arange(_core.CELL_CHANNELS)
        return Patches(points=points, columns=columns.ravel(), scale=self.texture.scale)


class Mesh:
    """The triangles of the mean shape."""

    def __init__(self, session: Session) -> None:
        basis = session.basis
        self.points = basis.mean
        self.triangles = np.zeros((0, 3), int)
        if np.linalg.svd(basis.model.mean, compute_uv=False)[-1] >= _LEAST_THICKNESS:
            self.triangles = mesh.triangulate(self.points, session.data.contours)
        self.area = mesh.area(self.points, self.triangles)
        if self.area < _LEAST_AREA * basis.extent**2:
            raise InputError(
                "an AAM needs an area to take its texture from, and these points lie on a line"
            )

    def spacing_for(self, n_pixels: float) -> float:
        """The spacing at which about this many pixels fill the triangles."""
        return float(np.sqrt(self.area / n_pixels))

    def lay_out(
        self, kind: str, *, spacing: float, band: float = 0, scale: float | None = None
    ) -> TextureLayout:
        """Pixels `spacing` apart, in the triangles and within `band` of them, in model units."""
        if scale is None:
            scale = (_SAMPLES_PER_GRADIENT_PIXEL if kind == "gradient" else 1) / spacing
        low, high = corners(self.points)
        x = np.arange(low.real - band + spacing / 2, high.real + band + spacing / 2, spacing)
        y = np.arange(low.imag - band + spacing / 2, high.imag + band + spacing / 2, spacing)
        pixels = (x + 1j * y[:, None]).ravel()
        owner, u, v = mesh.locate(self.points, self.triangles, pixels)
        offsets = np.zeros(len(pixels), complex)
        if band > 0:
            outside = owner < 0
            owner[outside], u[outside], v[outside], offsets[outside] = mesh.nearest_edge(
                self.points, self.triangles, pixels[outside]
            )
        kept = np.flatnonzero((owner >= 0) & (abs(offsets) <= band))
        kept = kept[np.argsort(owner[kept], kind="stable")]
        texture = Texture(
            channels=CHANNELS[kind],
            scale=scale,
            band=float(band),
            triangles=self.triangles,
            ends=np.cumsum(np.bincount(owner[kept], minlength=len(self.triangles))),
            places=np.stack([u, v, offsets.real, offsets.imag], axis=1)[kept],
        )
        return TextureLayout(texture=texture, pixels=pixels[kept], spacing=spacing)


def steady_edges(
    session: Session, layout: TextureLayout, count: int, rng: np.random.Generator
) -> TextureLayout:
    """At most `count` pixels: those at which the mean texture changes most when the shape slips."""
    if len(layout.pixels) <= count:
        return layout
    examples, basis, texture = session.examples, session.detailed, layout.texture
    chosen = examples.pick(_SLIP_EXAMPLES, rng)
    truth = basis.states(examples.points[chosen])
    slips = np.array([1, -1, 1j, -1j]) * layout.spacing / 2
    right, left, down, up = examples.measure(
        basis.sampler(texture=texture).texture,
        np.stack([transformed(truth, 1, slip) for slip in slips], axis=1),
        scale=texture.scale,
        reach=_SLIP_REACH * texture.band,
        rng=rng,
        chosen=chosen,
        colour=texture.reads_colour,
    ).mean(axis=0)
    change = np.square([right - left, down - up]).reshape(-1, len(layout.pixels)).sum(axis=0)
    # A random factor lets some weak pixels in, so that faint parts of the object keep a say.
    strongest = np.argsort(-change * rng.random(len(change)))[:count]
    return layout.subset(np.sort(strongest))
