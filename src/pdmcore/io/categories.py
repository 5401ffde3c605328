"""Choosing among the classes of object in a set of labels."""

from collections.abc import Iterable

from pdmcore.errors import InputError


def requested(category: str, available: Iterable[str]) -> set[str]:
    """The classes that the user's `category` names: one, or several with commas between them."""
    if category in set(available):
        return {category}
    return {name.strip() for name in category.split(",")}


def choose(
    where: object, available: Iterable[str], category: str | None, kind: str = "classes of object"
) -> set[str]:
    """The classes to read. Raises unless there is only one, or `category` names those wanted."""
    names = list(dict.fromkeys(available))
    choices = ", ".join(names)
    if category is None:
        if len(names) > 1:
            raise InputError(
                f"{where} has {len(names)} {kind}: choose one of {choices} with "
                f"category= (--category), or several, with commas, if they have the same points"
            )
        return set(names)
    wanted = requested(category, names)
    if not wanted <= set(names):
        advice = f"choose from {choices}" if names else "its objects have no classes"
        raise InputError(f"{where} has no category '{category}': {advice}")
    return wanted
