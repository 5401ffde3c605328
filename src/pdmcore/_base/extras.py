"""Importing a library that only the extra `formats` installs."""

from importlib import import_module
from typing import Any

from pdmcore.errors import DependencyError


def formats_library(name: str, purpose: object) -> Any:
    """The module, or an error that gives the command to install it."""
    try:
        return import_module(name)
    except ImportError as error:
        raise DependencyError(
            f"{purpose} needs {name}, which cannot be loaded ({error}): "
            "pip install 'pdmcore[formats]', or in a clone pip install '.[formats]'"
        ) from error
