"""How much of a container its packets account for, which shows the damage that FFmpeg skips."""

from typing import Any

from pdmcore._base.pyav import av

# The containers, by FFmpeg's names, whose demuxers skip damage in silence.
_SKIPPING = ("matroska", "flv")
# More bytes than this between two packets are a hole. Matroska's and FLV's headers take far fewer.
_LARGEST_HEADER = 128
# AVI spends this many bytes on a frame's header and its index entry, even if the frame is empty.
_AVI_BYTES_A_FRAME = 24
# A stated length may be out by this many frames, from rounding and the last frame's duration.
_SPARE_FRAMES = 2
# The time that is left is real if the bytes that are left would fill this share of it.
_LEAST_FILLED = 0.5


def kind_of(container: av.container.InputContainer) -> str:
    """The first of FFmpeg's names for a container's format."""
    return container.format.name.split(",")[0]


class Coverage:
    """Follows the packets of every stream. `stream` is the video."""

    def __init__(self, container: av.container.InputContainer, stream: av.VideoStream) -> None:
        self.seconds = 0.0  # at which the latest packet ends
        self._container = container
        self._stream = stream
        self._kind = kind_of(container)
        # WebM keeps a frame's transparency beside its packet, in bytes that would seem skipped.
        has_alpha = "alpha_mode" in map(str.lower, stream.metadata)
        self._shows_holes = self._kind in _SKIPPING and not has_alpha
        self._start: int | None = None  # in the file, of the latest packet
        self._end = 0
        self._passed_hole = False

    def add(self, packet: "av.Packet[Any]") -> None:
        """Notes the next packet."""
        if packet.pts is not None and packet.time_base:
            ends_at = (packet.pts + (packet.duration or 0)) * packet.time_base
            self.seconds = max(self.seconds, float(ends_at))
        # Packets that are laced into one block share its position.
        if packet.pos is None or packet.pos == self._start:
            self._end += packet.size
            return
        if self._start is not None and packet.pos - self._end > _LARGEST_HEADER:
            self._passed_hole = self._shows_holes
        self._start = packet.pos
        self._end = packet.pos + packet.size

    def take_hole(self) -> bool:
        """Whether bytes were skipped since this was last asked."""
        passed_hole, self._passed_hole = self._passed_hole, False
        return passed_hole

    def ends_in_hole(self, duration: float, fps: float) -> bool:
        """Whether both bytes and seconds of `duration` are left that no packet accounts for."""
        size = self._container.size or 0
        if self._kind not in (*_SKIPPING, "avi") or self._start is None or min(duration, size) <= 0:
            return False
        seconds_left = duration - self.seconds
        bytes_left = size - self._end
        if self._kind == "avi":
            bytes_left -= _AVI_BYTES_A_FRAME * self._stream.frames
        has_the_bytes = bytes_left / size > _LEAST_FILLED * seconds_left / duration
        return seconds_left > _SPARE_FRAMES / fps and has_the_bytes
