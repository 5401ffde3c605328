"""Telling apart the files that would have one name."""

from collections import Counter


def unique_stems(stems: list[str]) -> list[str]:
    """Numbers the stems that repeat: photo_1 and photo_2, as 300-W does for faces in one photo."""
    uses = Counter(stem.casefold() for stem in stems)
    taken = set(uses)
    last_number = Counter[str]()
    unique = []
    for stem in stems:
        name = stem
        while uses[stem.casefold()] > 1 and name.casefold() in taken:
            last_number[stem] += 1
            name = f"{stem}_{last_number[stem]}"
        taken.add(name.casefold())
        unique.append(name)
    return unique
