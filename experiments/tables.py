"""What an experiment gives."""

from dataclasses import dataclass


@dataclass
class Table:
    """A caption, and rows of text under a header."""

    caption: str
    header: list
    rows: list

    def __post_init__(self):
        self.header = list(map(str, self.header))
        self.rows = [list(map(str, row)) for row in self.rows]

    def __str__(self):
        """As Markdown."""
        rows = [self.header, ["---"] * len(self.header), *self.rows]
        lines = ["|" + "".join(f" {cell} |" if cell else " |" for cell in row) for row in rows]
        return "\n".join([self.caption, "", *lines, ""])
