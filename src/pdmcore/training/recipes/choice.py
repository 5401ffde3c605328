"""Choosing between the Cascade and the Network, from their held-out figures."""

from collections.abc import Mapping
from typing import Any, TypeAlias

Training: TypeAlias = Mapping[str, Any]
"""A model's `training`."""

# The Cascade is the faster and the more exact where it works at all. It plainly does if, on
# pictures that it has not seen, it meets all three of these.
_MOST_FAILURES = 0.1
_MOST_MEDIAN_ERROR = 0.035  # as a share of the object's size
_LEAST_FOUND = 0.5

# The network that is measured has had under half of its training, so it wins a near tie.
_NETWORK_ALLOWANCE = 1.1
# A lost fit may end anywhere, so one or two can spoil a mean. The network also wins if its usual
# error is under this share of the Cascade's. That leaves room for its fold being an easy one.
_CLEARLY_LOWER_MEDIAN = 0.6


def cascade_suffices(cascade: Training) -> bool:
    """Whether there is no need to try a network."""
    return bool(
        cascade["held_out_failures"] <= _MOST_FAILURES
        and cascade["held_out_median"] <= _MOST_MEDIAN_ERROR * cascade["object_size"]
        and cascade.get("held_out_found", 1) >= _LEAST_FOUND
    )


def why_cascade_suffices(cascade: Training) -> str:
    """A sentence for the user."""
    return f"The Cascade suffices: {_standing(cascade)}."


def why_no_network(cascade: Training, obstacle: Exception) -> str:
    """Sentences for the user, where a network should have been tried but cannot be."""
    return f"The Cascade left doubt: {_standing(cascade)}. It was kept, because {obstacle}."


def compare(cascade: Training, network: Training) -> tuple[bool, str]:
    """Whether the network is the better on the fold that both have held out, and a sentence."""
    cascade_error = cascade["held_out_error_by_fold"][network["held_out_fold"]]
    network_error = network["held_out_error"]
    network_wins = bool(network_error <= _NETWORK_ALLOWANCE * cascade_error)
    usual_share = network["held_out_median"] / cascade["held_out_median"]
    if not network_wins and usual_share < _CLEARLY_LOWER_MEDIAN:
        return True, (
            f"The Cascade left doubt: {_standing(cascade)}. A Network's usual error was "
            f"{usual_share:.0%} of that, so the Network was kept."
        )
    return network_wins, (
        f"The Cascade left doubt: {_standing(cascade)}. On the same held-out pictures a Network "
        f"was {network_error:.3g} px off and the Cascade {cascade_error:.3g} px, so the "
        f"{'Network' if network_wins else 'Cascade'} was kept."
    )


def _standing(cascade: Training) -> str:
    median = cascade["held_out_median"] / cascade["object_size"]
    return (
        f"{cascade['held_out_failures']:.0%} of its held-out fits failed, and the usual one was "
        f"{median:.1%} of the object's size off"
    )
