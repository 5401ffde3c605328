"""Putting counts into sentences."""


def counted(count: int, noun: str) -> str:
    """Such as "1 fit" and "3 fits", for a noun whose plural ends in s."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def printable(text: str) -> str:
    """A user's text, with an escape in place of each character that a terminal might obey."""
    return "".join(one if one.isprintable() else repr(one)[1:-1] for one in text)
