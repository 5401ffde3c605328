"""Putting counts into sentences."""


def counted(count: int, noun: str) -> str:
    """Such as "1 fit" and "3 fits", for a noun whose plural ends in s."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"
