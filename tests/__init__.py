"""A regular package, or it would lose to a dependency that installs its own `tests`."""
