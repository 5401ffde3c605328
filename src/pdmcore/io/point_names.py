"""Matching points by their names, wherever two sets of named points meet."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from pdmcore.errors import InputError
from pdmcore.io.text import some_of


def usual_spellings(lists: Iterable[Iterable[str]]) -> dict[str, str]:
    """Each name's commonest spelling. "Nose " is "nose", unless one of the lists has both."""
    lists = [list(dict.fromkeys(names)) for names in lists]
    uses = Counter(name for names in lists for name in names)
    keys = {name: unicodedata.normalize("NFKC", name).strip().casefold() for name in uses}
    distinct = set()
    for names in lists:
        distinct |= {key for key, count in Counter(map(keys.get, names)).items() if count > 1}
    usual: dict[str, str] = {}
    for name, _ in uses.most_common():
        usual.setdefault(keys[name], name)
    return {name: name if key in distinct else usual[key] for name, key in keys.items()}


def places_among(
    names: Sequence[str], others: Sequence[str], whose: object, of_others: object
) -> list[int | None]:
    """The index of each name among `others`, or None. Raises if names cannot tell the points."""
    if list(names) == list(others):
        return list(range(len(names)))
    for owner, listed in ((whose, names), (of_others, others)):
        if twice := [name for name, count in Counter(listed).items() if count > 1]:
            raise InputError(f"{owner} has two points called {twice[0]!r}, so neither is matched")
    spelling = usual_spellings([others, names])
    index = {spelling[name]: at for at, name in enumerate(others)}
    places = [index.get(spelling[name]) for name in names]
    if all(place is None for place in places):
        raise InputError(
            f"{whose} and {of_others} have no point in common: one has {some_of(names)}, and the "
            f"other {some_of(others)}. Rename the points, in the labels or in their scheme file"
        )
    return places
