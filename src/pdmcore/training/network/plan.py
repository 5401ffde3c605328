"""All that decides the course of one network's gradient descent, apart from its examples."""

import math
from dataclasses import dataclass

from pdmcore.training.architecture import Graph

SHARD = 8
"""Examples whose gradient one thread computes, and over which batch normalisation averages."""

ROUND = 128
"""Examples that are drawn at once, which spreads NumPy's cost for each call."""

_USUAL_EXAMPLES = 48_000  # the fewest that the default quality draws
_USUAL_RATE = 0.008  # the peak learning rate, for up to _USUAL_EXAMPLES
_RATE_POWER = -0.15  # of the number of examples: a longer training does best with a lower rate
_BATCH_RANGE = (16, ROUND)  # a longer training gets larger batches, which more cores can share

_HELD_OUT_SHARE = 0.45  # of the rounds, which come before the held-out pictures join in


@dataclass(frozen=True, kw_only=True)
class Plan:
    """The network first learns without some pictures, and is set aside as it then stands.

    It then goes on with all of them, at a falling rate. So a held-out figure costs no second
    training, but it describes a somewhat weaker network.
    """

    graph: Graph
    examples: int
    seed: int

    @property
    def rounds(self) -> int:
        """The number of rounds in the whole training."""
        return max(2, self.examples // ROUND)

    @property
    def held_out_rounds(self) -> int:
        """The number of rounds before the network is set aside."""
        return round(_HELD_OUT_SHARE * self.rounds)

    @property
    def batch(self) -> int:
        """The examples of one step: a power of two that grows with the root of their number."""
        least, most = _BATCH_RANGE
        doublings = max(0, int(math.log2(self.examples / _USUAL_EXAMPLES) / 2))
        return min(least << doublings, most)

    @property
    def rate(self) -> float:
        """The learning rate at its peak."""
        return float(_USUAL_RATE * max(1, self.examples / _USUAL_EXAMPLES) ** _RATE_POWER)
