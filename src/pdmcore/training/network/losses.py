"""What each kind of network is taught. The constants were chosen on hands, real and rendered."""

import jax
import jax.numpy as jnp
import numpy as np
import optax

from pdmcore._base.arrays import Array
from pdmcore.training.architecture import Graph, layers_of
from pdmcore.training.examples.batches import LandmarkBatch, TileBatch
from pdmcore.training.network.forward import Weights, run

_TARGET_DEVIATION = 0.6  # cells; the core takes twice its square as the variance of a sure point
_DISTANCE_WEIGHT = 0.5  # of the distance to the heat map's mean, in cells
_DEPTH_WEIGHT = 0.25  # of the error in depth, in cells
_ATTRIBUTE_WEIGHT = 0.3
_EMPTY_WEIGHT = 0.3  # of the pull towards a flat heat map where there is no object
_SMOOTHING = 1e-3  # a square that is added to an error's, so that its size has a gradient at 0

# Of the errors in the shift (2), the log size and the direction (2). A fit from a start with the
# wrong direction fails.
_POSE_WEIGHTS = np.array([0.5, 0.5, 2, 1.5, 1.5])
_MIRRORING_WEIGHT = 0.4
_OBJECT_LOG_ODDS = 1.0  # the core fits a cell that scores above 0; this makes that a chance of 27%


def loss(weights: Weights, graph: Graph, batch: LandmarkBatch | TileBatch) -> jax.Array:
    """The loss that suits the batch."""
    if isinstance(batch, TileBatch):
        return _detection_loss(weights, graph, batch)
    return _landmark_loss(weights, graph, batch)


def _landmark_loss(weights: Weights, graph: Graph, batch: LandmarkBatch) -> jax.Array:
    """Of the heat maps, the visibilities, and the depths and attributes if it has those heads."""
    maps = run(graph, weights, batch.crops)
    (source,) = (layer.input for layer in layers_of(graph) if layer.output == "points")
    count, side, _, channels = maps[source].shape
    features = maps[source].reshape(count, side * side, channels)
    # The heads are applied here and not taken from `maps`, as most are needed at only one place.
    kernel, gain, bias = weights["points"]
    heat_kernel, visibility_kernel = jnp.split(kernel[0, 0] * gain, 2, axis=1)
    log_heat = jax.nn.log_softmax(jnp.einsum("ncf,fp->npc", features, heat_kernel))
    heat = jnp.exp(log_heat)
    total: jax.Array = _placing_loss(heat, log_heat, batch, side)
    total += _EMPTY_WEIGHT * (-log_heat.mean(axis=(1, 2)) * batch.empty).mean()

    # What is read where the heat is must not pull the heat towards where it is easy.
    at_points = jax.lax.stop_gradient(heat) @ features
    log_odds = jnp.einsum("npf,fp->np", at_points, visibility_kernel) + jnp.split(bias, 2)[1]
    total += optax.sigmoid_binary_cross_entropy(log_odds, batch.visible).mean()
    if "depth" in weights:
        kernel, gain, bias = weights["depth"]
        depths = jnp.einsum("npf,fp->np", at_points, kernel[0, 0] * gain) + bias
        total += _DEPTH_WEIGHT * _mean_error(side * depths, side * batch.depths)
    if "attributes" in weights:
        total += _ATTRIBUTE_WEIGHT * _mean_error(maps["attributes"].mean((1, 2)), batch.attributes)
    return total


def _placing_loss(
    heat: jax.Array, log_heat: jax.Array, batch: LandmarkBatch, side: int
) -> jax.Array:
    """Each heat map's cross-entropy to a Gaussian at the label, and its mean's distance from it."""
    labels = jnp.asarray(batch.points) * side
    axis = jnp.arange(side) - (side - 1) / 2
    cells = jnp.stack(jnp.meshgrid(axis, axis), axis=-1).reshape(-1, 2)
    bumps = jax.nn.softmax(-((labels[..., None] - axis) ** 2) / (2 * _TARGET_DEVIATION**2))
    targets = (bumps[:, :, 1, :, None] * bumps[:, :, 0, None, :]).reshape(heat.shape)
    distances = jnp.sqrt(((heat @ cells - labels) ** 2).sum(axis=-1) + _SMOOTHING)
    losses = _DISTANCE_WEIGHT * distances - (targets * log_heat).sum(axis=-1)
    mean: jax.Array = (losses * batch.placed).sum() / jnp.maximum(batch.placed.sum(), 1)
    return mean


def _mean_error(values: jax.Array, targets: Array) -> jax.Array:
    """The mean size of the errors, over the targets that are not NaN."""
    known = ~jnp.isnan(targets)
    sizes = jnp.sqrt((values - jnp.nan_to_num(targets)) ** 2 + _SMOOTHING)
    return (sizes * known).sum() / jnp.maximum(known.sum(), 1)


def _detection_loss(weights: Weights, graph: Graph, tiles: TileBatch) -> jax.Array:
    """Cross-entropy of each cell's score, and the pose's error in cells that have an object."""
    cells = run(graph, weights, tiles.crops)["cells"]
    log_odds, poses, mirroring = cells[..., 0] - _OBJECT_LOG_ODDS, cells[..., 1:6], cells[..., 6]
    errors = jnp.sqrt((poses - tiles.poses[..., :5]) ** 2 + _SMOOTHING) @ _POSE_WEIGHTS
    errors += _MIRRORING_WEIGHT * optax.sigmoid_binary_cross_entropy(mirroring, tiles.poses[..., 5])
    on_objects = (jax.nn.softplus(-log_odds) + errors) * tiles.is_object
    total = on_objects.sum() + (jax.nn.softplus(log_odds) * tiles.is_empty).sum()
    mean: jax.Array = total / jnp.maximum(tiles.is_object.sum(), 1)
    return mean
