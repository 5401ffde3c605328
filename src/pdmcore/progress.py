"""Progress bars for long work."""

from collections.abc import Iterable
from typing import TypeVar

T = TypeVar("T")


def progress_bar(
    items: Iterable[T], label: str, show: bool = True, total: int | None = None
) -> Iterable[T]:
    """Wraps `items` in a bar on standard error, if `show` is set and that is a terminal."""
    if not show:
        return items
    from tqdm import tqdm

    return tqdm(items, desc=label, total=total, leave=False, disable=None)
