"""A Motion JPEG camera on the loopback interface."""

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

    class Handler(BaseHTTPRequestHandler):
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

        def log_message(self, *_):
            pass

    with (
        HTTPServer(("127.0.0.1", 0), Handler) as server,
        mock.patch.dict("os.environ", no_proxy="127.0.0.1"),
    ):
        thread = threading.Thread(target=server.serve_forever, args=(0.02,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/video"
        finally:
            done.set()
            server.shutdown()
            thread.join()
