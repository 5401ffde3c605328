"""Standard output, which may be a full disk, a closed pipe or a terminal that lacks a letter."""

import io
import os
import sys

from pdmcore._base.files import writing

# The exit status that shells give for Ctrl-C: 128 and the number of SIGINT.
INTERRUPTED = 130


def escape_what_cannot_be_printed() -> None:
    """Lets any file name be printed, as standard error already does."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")


def write_out(text: str) -> None:
    """Writes and flushes. A closed pipe is a BrokenPipeError, and any other failure a FileError."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        # Python would try the text that is left again as it exits, and complain a second time.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        with writing("standard output"):
            raise
