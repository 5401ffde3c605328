"""Where objects usually lie in their pictures, as the teeth in a radiograph do."""

import numpy as np

from pdmcore._base.arrays import Array
from pdmcore.training.folds import MODELS
from pdmcore.training.session import Session
from pdmcore.training.states import as_complex, as_pairs

# A fit reaches an object from a start that is about as far out as the widest training starts.
_MOST_SHIFT = 0.2  # as a share of the object's size
_MOST_LINEAR_CHANGE = 0.35  # of scale and rotation together, as a complex factor's distance from 1
_MOST_PLACES = 3  # each costs every search a fit
_LEAST_SHARE = 0.15  # of the objects, which a place must serve
_LEAST_SERVED = 3  # objects; two may lie alike by chance
_MOST_SAMPLES = 1000  # that are considered, as every pair is compared


def usual_places(session: Session) -> list[Array | None]:
    """Each model's places, or None if objects lie all over their pictures.

    A place is a row of scale, angle, x, y and whether it is mirrored. Its x and y are shares of the
    picture's width and height, and its scale is relative to their geometric mean.
    """
    n_samples = len(session.data)
    samples = np.linspace(0, n_samples - 1, min(n_samples, _MOST_SAMPLES)).round().astype(int)
    sizes = session.examples.photos.sizes[samples]
    _, poses = session.basis.model.decompose(as_pairs(session.examples.shapes[samples]))
    sides = np.sqrt(sizes.prod(axis=1))
    linear = poses.scale / sides * np.exp(1j * np.asarray(poses.angle))
    centres = as_pairs(session.examples.shapes[samples].mean(axis=1)) / sizes
    mirrored = np.asarray(poses.mirrored)

    # serves[i, j] says whether a fit from sample i's place would reach sample j in its own picture.
    shifts = abs(as_complex((centres[:, None] - centres) * sizes))
    serves = shifts < _MOST_SHIFT * session.basis.extent * poses.scale
    serves &= abs(linear[:, None] / linear - 1) < _MOST_LINEAR_CHANGE
    serves &= mirrored[:, None] == mirrored

    def place_of(served: Array) -> Array:
        mean_linear = linear[served].mean()
        x, y = centres[served].mean(axis=0)
        return np.array([abs(mean_linear), np.angle(mean_linear), x, y, mirrored[served][0]])

    places: list[Array | None] = []
    for model in range(MODELS):
        clusters = _clusters(serves, seen=session.folds.of_sample[samples] != model)
        places.append(np.array([place_of(served) for served in clusters]) if clusters else None)
    return places


def _clusters(serves: Array, *, seen: Array) -> list[Array]:
    """Marks the samples of each place. Places are chosen greedily, the most useful first."""
    least = max(_LEAST_SERVED, _LEAST_SHARE * np.count_nonzero(seen))
    unserved = seen.copy()
    clusters: list[Array] = []
    while len(clusters) < _MOST_PLACES:
        candidates = serves[seen] & unserved
        served = candidates[np.argmax(candidates.sum(axis=1))]
        if np.count_nonzero(served) < least:
            break
        clusters.append(served)
        unserved &= ~served
    return clusters
