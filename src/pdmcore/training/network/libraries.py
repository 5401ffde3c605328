"""Whether the libraries that train a network are there. Some platforms have no build of them."""

from importlib import import_module

from pdmcore.errors import DependencyError


def require_jax() -> None:
    """Raises, saying why, unless JAX and Optax can be loaded."""
    try:
        import_module("jax")
        import_module("optax")
    except (ImportError, RuntimeError) as error:  # JAX refuses an old processor with the second.
        raise DependencyError(
            f"training a Network needs JAX and Optax, which cannot be loaded ({error}). JAX has no "
            "build for Intel Macs or Windows on Arm; elsewhere, run pip install jax optax. "
            "A Network that was trained on another machine fits and tracks on this one"
        ) from error
