"""Learning each kind of step of a fit."""
