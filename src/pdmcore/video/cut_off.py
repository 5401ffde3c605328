"""Telling that a video file is cut off, from the length in bytes that its container states.

FFmpeg takes the end of such a file for the end of the video. Frame counts and durations cannot
tell either, since trimming, a varying rate and longer audio make them disagree in an intact file.
"""

import struct
from pathlib import Path
from typing import BinaryIO

# What a writer that cannot seek leaves as the length of a RIFF chunk.
_RIFF_UNKNOWN = 0xFFFFFFFF
# The boxes of an MP4 file that hold its samples and their index. A phone may append anything.
_MP4_BOXES = (b"mdat", b"moov", b"moof")
# The lengths of a transport stream's packets: plain, with a time code, with error correction.
_TS_PACKET_BYTES = (188, 192, 204)


def is_cut_off(path: Path, kind: str) -> bool:
    """Whether the file is shorter than it says. `kind` is FFmpeg's name for its container."""
    size = path.stat().st_size
    with path.open("rb") as file:
        match kind:
            case "avi":
                return _riff_end(file) > size
            case "matroska":
                return _matroska_end(file) > size
            case "mov":
                return _mp4_end(file, size) > size
            case "mpegts":
                return all(size % length for length in _TS_PACKET_BYTES)
            case _:
                return False


def _riff_end(file: BinaryIO) -> int:
    """An AVI file is one RIFF chunk for each gigabyte."""
    end = 0
    while len(head := file.read(8)) == 8:
        name, length = struct.unpack("<4sI", head)
        if name != b"RIFF" or length == _RIFF_UNKNOWN:
            break
        end = file.tell() + length
        file.seek(end)
    return end


def _matroska_end(file: BinaryIO) -> int:
    """A Matroska file is a header and a segment, each a 4-byte id and a length (RFC 8794)."""
    end = 0
    for _ in ("header", "segment"):
        file.seek(end + 4)
        head = file.read(8).ljust(8, b"\0")
        # The first set bit says how many bytes the length has. All ones mean "unknown".
        width = 9 - head[0].bit_length()
        all_ones = 2 ** (7 * width) - 1
        length = int.from_bytes(head[:width]) & all_ones
        if length == all_ones or width > 8:
            return 0
        end += 4 + width + length
    return end


def _mp4_end(file: BinaryIO, size: int) -> int:
    """An MP4 file is a row of boxes, each a length and a name (ISO/IEC 14496-12)."""
    end = 0
    while len(head := file.read(16)) == 16:
        length, name, long_length = struct.unpack(">I4sQ", head)
        if length == 1:
            length = long_length
        # A length of zero means "to the end of the file".
        if length == 0 or (end + length > size and name not in _MP4_BOXES):
            break
        end += length
        file.seek(min(end, size))
    return end
