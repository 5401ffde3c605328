"""An RTSP camera on the loopback interface, of which only one transport delivers pictures."""

import re
import socket
import struct
import threading
from contextlib import contextmanager, suppress
from email import message_from_bytes
from fractions import Fraction
from itertools import count, takewhile
from socketserver import StreamRequestHandler, TCPServer

from pdmcore._base.pyav import av
from tests.video.stream import serving

PAYLOAD_TYPE = 96
DESCRIPTION = (
    "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=camera\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\n"
    f"m=video 0 RTP/AVP {PAYLOAD_TYPE}\r\na=rtpmap:{PAYLOAD_TYPE} H264/90000\r\na=control:video\r\n"
)


def h264_units(image):
    """One key frame, as network abstraction layer units."""
    encoder = av.CodecContext.create("libx264", "w")
    encoder.height, encoder.width = image.shape[:2]
    encoder.pix_fmt, encoder.time_base = "yuv420p", Fraction(1, 25)
    frame = av.VideoFrame.from_ndarray(image, format="gray" if image.ndim == 2 else "bgr24")
    (packet,) = [*encoder.encode(frame), *encoder.encode(None)]
    return re.split(b"\0?\0\0\1", bytes(packet))[1:]


def rtp_frames(units):
    """The RTP packets of the same picture, frame after frame."""
    numbers = count()
    for frame in count():
        flags = [PAYLOAD_TYPE] * (len(units) - 1) + [PAYLOAD_TYPE | 0x80]  # marks a frame's end
        yield [
            struct.pack("!BBHII", 0x80, flag, next(numbers), 3600 * frame, 1) + unit
            for flag, unit in zip(flags, units, strict=True)
        ]


@contextmanager
def rtsp_camera(image, transport):
    """Yields the URL of a camera that shows `image`.

    With "TCP" it is behind a firewall: it agrees to UDP, but nothing arrives that way.
    With "UDP" it refuses TCP.
    """
    done = threading.Event()
    frames = rtp_frames(h264_units(image))

    class Handler(StreamRequestHandler):
        def handle(self):
            with suppress(ConnectionError):
                while first_line := self.rfile.readline():
                    lines = takewhile(bytes.strip, iter(self.rfile.readline, b""))
                    self.answer(first_line.split()[0], message_from_bytes(b"".join(lines)))

        def answer(self, verb, request):
            status, headers, body = "200 OK", "", ""
            if verb == b"DESCRIBE":
                headers, body = "Content-Type: application/sdp\r\n", DESCRIPTION
            elif verb == b"SETUP":
                self.asked = request["Transport"]
                headers = f"Transport: {self.asked}\r\nSession: 1\r\n"
                if transport == "UDP" and "TCP" in self.asked:
                    status, headers = "461 Unsupported Transport", ""
            headers += f"CSeq: {request['CSeq']}\r\nContent-Length: {len(body)}\r\n"
            self.wfile.write(f"RTSP/1.0 {status}\r\n{headers}\r\n{body}".encode())
            if verb == b"PLAY" and (transport == "UDP" or "TCP" in self.asked):
                threading.Thread(target=self.play, daemon=True).start()

        def play(self):
            with suppress(OSError), socket.socket(type=socket.SOCK_DGRAM) as udp:
                while not done.wait(0.005):
                    for packet in next(frames):
                        if port := re.search(r"client_port=(\d+)", self.asked):
                            udp.sendto(packet, ("127.0.0.1", int(port[1])))
                        else:
                            self.request.sendall(struct.pack("!cBH", b"$", 0, len(packet)) + packet)

    with serving(TCPServer, Handler) as port:
        try:
            yield f"rtsp://127.0.0.1:{port}/camera"
        finally:
            done.set()
