"""A Motion JPEG camera, and a recording, on the loopback interface."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest import mock

from pdmcore.images import encode_image


@contextmanager
def camera(images, *, interval=0.02, then="close"):
    """Yields the URL of a stream of `images`, which then closes, or stalls with the line open."""
    done = threading.Event()
    pictures = [encode_image(image, ".jpg") for image in images]

    class Handler(_Quiet):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%b\r\n"
            with suppress(ConnectionError):
                for picture in pictures:
                    self.wfile.write(part % (len(picture), picture))
                    done.wait(interval)
            if then == "stall":
                done.wait(60)

    with _serving(Handler) as url:
        try:
            yield url
        finally:
            done.set()


def recording(contents):
    """A context that yields the URL of a file."""

    class Handler(_Quiet):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(contents)))
            self.end_headers()
            with suppress(ConnectionError):
                self.wfile.write(contents)

    return _serving(Handler)


class _Quiet(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def _serving(handler):
    with serving(HTTPServer, handler) as port:
        yield f"http://127.0.0.1:{port}/video"


@contextmanager
def serving(kind, handler):
    """Runs a `socketserver` server of that kind on a thread, and yields its port."""
    with (
        kind(("127.0.0.1", 0), handler) as server,
        mock.patch.dict("os.environ", no_proxy="127.0.0.1"),
    ):
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()
            thread.join()
