"""One pass through a container: from its packets to numbered pictures."""

from collections.abc import Iterator
from typing import Any, TypeAlias

from pdmcore._base.pyav import av
from pdmcore.video.coverage import Coverage, kind_of
from pdmcore.video.numbering import Numbering, Place

_Packet: TypeAlias = "av.Packet[Any]"

# The containers that stamp packets in order of decoding, if at all. All go by FFmpeg's names.
_STAMPED_AS_DECODED = ("avi", "h264", "hevc", "m4v", "mpegvideo")
# The containers that are read by an index of all their packets.
_INDEXED = ("avi", "mov")


class DamageInThreadsError(Exception):
    """A decoder on several threads lost a picture, and cannot say which or why."""


class Decoding:
    """Iterates over (picture, place). Afterwards, the attributes say how the container ended."""

    def __init__(
        self,
        container: av.container.InputContainer,
        stream: av.VideoStream,
        *,
        fps: float,
        threaded: bool,
    ) -> None:
        self._container = container
        self._stream = stream
        self._threaded = threaded
        self._tick = float(stream.time_base or 1 / fps)
        self._ticks_a_frame = max(1, round(1 / (fps * self._tick)))
        self._last_stamp = 0
        kind = kind_of(container)
        self._stamps_in_order = kind not in _STAMPED_AS_DECODED
        self.numbering = Numbering(self._tick, 1 / fps, has_index=kind in _INDEXED)
        self.coverage = Coverage(container, stream)
        self.read_error: av.FFmpegError | None = None  # what ended the packets early
        self.ends_in_mid_packet = False
        stream.codec_context.thread_type = "AUTO" if threaded else "SLICE"

    def __iter__(self) -> Iterator[tuple[av.VideoFrame, Place]]:
        for packet in self._packets():
            yield from self._decode(packet)
        yield from self._decode(None)
        if self._threaded and self.numbering.is_waiting() and not self.numbering.lost_at_end():
            raise DamageInThreadsError

    def _packets(self) -> Iterator[_Packet]:
        """The video's packets, each stamped and booked."""
        try:
            for packet in self._container.demux():
                if not packet.size:
                    continue
                self.coverage.add(packet)
                if packet.stream_index != self._stream.index:
                    continue
                stamp = self._stamp(packet)
                if self.coverage.take_hole():
                    self.numbering.hole_before(stamp)
                self.ends_in_mid_packet = packet.is_corrupt
                # An edit list discards the frames that were trimmed off.
                if not packet.is_discard:
                    self.numbering.expect(stamp)
                yield packet
        except av.FFmpegError as error:
            self.read_error = error

    def _stamp(self, packet: _Packet) -> int:
        """Makes sure that the packet has a timestamp, which its picture will inherit."""
        stamp = packet.pts if self._stamps_in_order else packet.dts
        if stamp is None:
            stamp = self._last_stamp + self._ticks_a_frame if packet.dts is None else packet.dts
        packet.pts = self._last_stamp = stamp
        return stamp

    def _decode(self, packet: "_Packet | None") -> Iterator[tuple[av.VideoFrame, Place]]:
        """The good pictures that a packet releases. None releases the last."""
        codec = self._stream.codec_context
        pictures = []
        if packet is not None and packet.is_corrupt:
            self.numbering.fail(self._last_stamp)
        else:
            try:
                pictures = codec.decode(packet)
            except av.FFmpegError as error:
                if self._threaded:
                    raise DamageInThreadsError from error
                self.numbering.fail(self._last_stamp)
        for picture in pictures:
            stamp = self._last_stamp if picture.pts is None else picture.pts
            is_key = bool(picture.key_frame)
            in_order = self._stamps_in_order or not codec.has_b_frames
            if picture.is_corrupt:
                self.numbering.fail(stamp)
            elif not self.numbering.is_lost(stamp, is_key=is_key, in_order=in_order):
                place = self.numbering.place(stamp, is_key=is_key, in_order=in_order)
                if self._threaded and self.numbering.unexplained:
                    raise DamageInThreadsError
                yield picture, place
