"""The sheets of an Excel workbook as rows of text, through openpyxl."""

import zipfile
from functools import lru_cache
from pathlib import Path

from pdmcore._base.extras import formats_library
from pdmcore.errors import Error, FormatError
from pdmcore.io.limits import MAX_FILE_BYTES

SUFFIXES = (".xlsx", ".xlsm")


def sheets(path: Path) -> dict[str, list[list[str]]]:
    """Each sheet by its name. A formula gives the value that was saved with it."""
    status = path.stat()
    return _read(path.absolute(), status.st_mtime_ns, status.st_size)


@lru_cache(1)  # Telling a table's layout takes several readings.
def _read(path: Path, *version: int) -> dict[str, list[list[str]]]:
    openpyxl = formats_library("openpyxl", path)
    found = {}
    try:
        with path.open("rb") as file:
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) > MAX_FILE_BYTES:
                raise FormatError(f"{path} is too large: it may unpack to {MAX_FILE_BYTES:,} bytes")
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # Some programs state a size that leaves rows out.
                rows = [["" if one is None else str(one) for one in row] for row in sheet.values]
                found[sheet.title] = rows
    except Error:
        raise
    except Exception as error:  # Given a damaged file, openpyxl raises errors of every type.
        raise FormatError(f"{path} is not an Excel workbook, or is damaged: {error}") from error
    return found
