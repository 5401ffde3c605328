"""The texture model, the combined appearance model, and the two searches that use them."""

from dataclasses import dataclass

import numpy as np

from pdmcore.arrays import Array
from pdmcore.model_file import Tensors
from pdmcore.train.examples import FOLDS
from pdmcore.train.session import Session
from pdmcore.train.space import POSE_TERMS, as_pairs, corners
from pdmcore.train.textures import Texture

# The textures that the models are built from take at most this many bytes, and come from at most
# this many photos.
_TEXTURE_BYTES, _MOST_PHOTOS = 200e6, 600
# The update matrix is learned from displacements of about this many texture pixels.
_DISPLACEMENT = 1.2
_DISPLACED_PHOTOS, _DISPLACEMENTS = 48, 12
_REFINING_MODES = 32
# Neighbouring pixels err together, so a whole texture counts as this many independent ones.
_INDEPENDENT_PIXELS = 50


@dataclass(frozen=True)
class Components:
    """Principal components: rows of `modes`, and the training rows' `scores` on them."""

    mean: Array
    modes: Array
    variances: Array
    scores: Array

    @classmethod
    def of(cls, rows: Array, variance: float) -> "Components":
        """Those that keep this share of the variance, found from the rows' inner products."""
        mean = rows.mean(axis=0)
        centred = rows - mean
        values, vectors = np.linalg.eigh((centred @ centred.T).astype(float))
        values, vectors = values[::-1], vectors[:, ::-1]
        real = values > 1e-6 * max(values[0], 1e-9)
        count = min(
            int(np.searchsorted(np.cumsum(values[real]), variance * values[real].sum())) + 1,
            int(real.sum()),
        )
        lengths, vectors = np.sqrt(values[:count]), vectors[:, :count]
        modes = (vectors / lengths).T.astype(rows.dtype) @ centred
        return cls(mean, modes, values[:count] / (len(rows) - 1), vectors * lengths)


class AppearanceModels:
    """The training photos' textures, from which each version of the models is built."""

    def __init__(
        self,
        session: Session,
        texture: Texture,
        texture_variance: float,
        appearance_variance: float,
    ) -> None:
        self._session, self.texture = session, texture
        self._variances = texture_variance, appearance_variance
        size = len(texture.pixels) * texture.tensors["channels"]
        most = int(np.clip(_TEXTURE_BYTES / (4 * size), 4 * FOLDS, _MOST_PHOTOS))
        plain = session.examples.n_plain
        self._photos = np.linspace(0, plain - 1, min(plain, most)).round().astype(int)
        self._states = session.space.states(session.examples.points[self._photos])
        self._textures = self._sample(texture)

    def _sample(self, texture: Texture) -> Array:
        examples, space = self._session.examples, self._session.detailed
        sampler = space.sampler(texture=texture.tensors)
        rows = []
        for index in self._photos:
            view = examples.draw(
                index,
                1.5 * texture.tensors["scale"],
                0.1 + texture.tensors["band"] / space.extent,
                colour=True,
            )
            rows.append(
                sampler.texture(view.image, view.place(space.states(examples.points[[index]])))[0]
            )
        return np.array(rows)

    def _seen(self, version: int) -> Array:
        return np.asarray(self._session.examples.fold[self._photos] != version)

    def _build(self, version: int) -> tuple[Components, Array, Components]:
        """The texture model, the shape weights and the combined model."""
        seen = self._seen(version)
        textures = Components.of(self._textures[seen], self._variances[0])
        shapes = self._states[seen, POSE_TERMS:]
        # Shape and texture get equal total variance, as Cootes and Taylor suggest.
        weight = np.sqrt(
            (textures.variances.sum() + 1e-9) / (shapes.var(axis=0, ddof=1).sum() + 1e-9)
        )
        combined = Components.of(np.hstack([weight * shapes, textures.scores]), self._variances[1])
        return textures, np.full(shapes.shape[1], weight), combined

    def tensors(self) -> Tensors:
        """The fields of `pdmcore.appearance.Appearance`, from all the data."""
        textures, weights, combined = self._build(FOLDS)
        layout = (self.texture.tensors["channels"], len(self.texture.pixels))
        return {
            "texture_mean": textures.mean.reshape(layout),
            "texture_modes": textures.modes.reshape(-1, *layout),
            "texture_variances": textures.variances,
            "shape_weights": weights,
            "modes": combined.modes,
            "variances": combined.variances,
            "triangles": self.texture.tensors["triangles"],
            "pixels": as_pairs(self.texture.pixels),
            "spacing": self.texture.spacing,
            "tint": self._tint(),
        }

    def _tint(self) -> Array:
        examples, colours = self._session.examples, []
        for index in self._photos[:50]:
            view = examples.draw(index, 40 / examples.extent, 0.2, colour=True)
            x, y = as_pairs(self.texture.pixels[::7] * view.zoom + view.shift).astype(int).T
            picked = np.atleast_3d(view.image)[
                y.clip(0, len(view.image) - 1), x.clip(0, view.image.shape[1] - 1)
            ]
            colours.append(picked.mean(axis=0) * np.ones(3))
        blue, green, red = np.mean(colours, axis=0)
        return np.array([blue, red] - (blue + 2 * green + red) / 4)

    def search_steps(self, levels: list[Texture], iterations: int) -> list[list[Tensors]]:
        """Each version of the search over the combined parameters, one step for each texture."""
        textures = [self._sample(level) for level in levels]
        versions = []
        for version in range(FOLDS + 1):
            _, weights, combined = self._build(version)
            to_shape = combined.modes[:, : len(weights)] / weights
            # The likeliest appearance parameters for a shape.
            spread = to_shape.T * combined.variances
            from_shape = np.linalg.solve(spread @ to_shape + 1e-5 * np.eye(len(weights)), spread)
            shared = {
                "to_shape": to_shape,
                "from_shape": from_shape,
                "limits": 3 * np.sqrt(combined.variances),
                "iterations": iterations,
            }
            versions.append(
                [
                    {
                        "appearance": shared
                        | self._level(version, level, rows[self._seen(version)], combined, to_shape)
                    }
                    for level, rows in zip(levels, textures, strict=True)
                ]
            )
        return versions

    def _level(
        self, version: int, level: Texture, rows: Array, combined: Components, to_shape: Array
    ) -> Tensors:
        """The model's texture at one resolution, and the update matrix for its residuals."""
        examples, space, rng = self._session.examples, self._session.space, self._session.rng
        mean = rows.mean(axis=0)
        to_texture = np.linalg.pinv(combined.scores).astype(np.float32) @ (rows - mean)
        reach = _DISPLACEMENT * level.spacing * np.sqrt(space.n_points)
        deviations = np.sqrt(combined.variances)
        spread = np.concatenate(
            [
                np.full(POSE_TERMS, reach),
                np.minimum(
                    0.5 * deviations, 0.5 * reach / (np.linalg.norm(to_shape, axis=1) + 1e-9)
                ),
            ]
        )

        sampler = space.sampler(texture=level.tensors)
        photos, states = self._photos[self._seen(version)], self._states[self._seen(version)]
        gram = np.eye(len(spread)) * 1e-3
        moments = np.zeros((len(spread), len(mean)), np.float32)
        energy = np.zeros(len(mean), np.float32)
        for row in np.resize(rng.permutation(len(photos)), max(_DISPLACED_PHOTOS, len(spread))):
            steps = rng.standard_normal((_DISPLACEMENTS // 2, len(spread))).astype(np.float32)
            steps = np.vstack([steps, -steps])  # in pairs, so that the photo's own residual cancels
            moves = (steps * spread).astype(np.float32)
            changes = np.hstack([moves[:, :POSE_TERMS], moves[:, POSE_TERMS:] @ to_shape])
            view = examples.draw(
                photos[row],
                1.5 * level.tensors["scale"],
                0.15 + 5 * level.spacing / space.extent,
                colour=True,
            )
            displaced = view.place(space.advance(np.tile(states[row], (len(moves), 1)), changes))
            model = (
                mean
                + (combined.scores[row].astype(np.float32) + moves[:, POSE_TERMS:]) @ to_texture
            )
            residuals = model - sampler.texture(view.image, displaced)
            gram += steps.T @ steps
            moments += steps.T @ residuals
            energy += np.square(residuals).sum(axis=0)
        jacobian = np.linalg.inv(gram).astype(np.float32) @ moments
        weighted = jacobian / (energy + energy.mean() + 1e-9)
        hessian = (weighted @ jacobian.T).astype(float)
        hessian += (1e-3 * np.trace(hessian) / len(hessian) + 1e-12) * np.eye(len(hessian))
        update = -(spread[:, None] * np.linalg.inv(hessian)).astype(np.float32) @ weighted
        return {"texture": level.tensors, "mean": mean, "to_texture": to_texture, "update": update}

    def refining_steps(self, iterations: int) -> list[Tensors]:
        """Each version of the Gauss-Newton step."""
        texture = self.texture
        places = (
            np.rint(as_pairs(texture.pixels - corners(texture.pixels)[0]) / texture.spacing).astype(
                int
            )
            + 1
        )
        index = np.full(places.max(axis=0) + 2, -1)
        index[tuple(places.T)] = own = np.arange(len(places))
        beside = np.stack(
            [index[tuple((places + step).T)] for step in ((-1, 0), (1, 0), (0, -1), (0, 1))], axis=1
        )
        spans = (beside >= 0).reshape(-1, 2, 2).sum(axis=2)
        shared = {
            "texture": texture.tensors,
            "iterations": iterations,
            "neighbours": np.where(beside < 0, own[:, None], beside),
            "slopes": 1 / (np.maximum(spans, 1) * texture.spacing),
        }
        steps = []
        for version in range(FOLDS + 1):
            rows = self._textures[self._seen(version)]
            model = Components.of(rows, self._variances[0])
            precision = _INDEPENDENT_PIXELS / len(places) / (float(rows.var(axis=0).mean()) + 1e-6)
            steps.append(
                {
                    "gauss_newton": shared
                    | {
                        "mean": model.mean,
                        "modes": model.modes[:_REFINING_MODES],
                        "precision": precision,
                    }
                }
            )
        return steps
