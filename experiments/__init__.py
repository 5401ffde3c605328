"""Accuracy on real data, and the two papers. `python -m experiments` runs them.

Each is a module whose `run(options)` yields tables. Its docstring is its title and its method, as
the manual's page of figures shows them.
"""

NAMES = (
    "trials",
    "finding",
    "confidence",
    "own_objects",
    "ready_hand",
    "ready_face",
    "tracker",
    "jitter",
    "labelling",
    "automatic_labels",
    "label_checks",
    "vasconcelos_tavares",
    "thimm_luettin",
)
