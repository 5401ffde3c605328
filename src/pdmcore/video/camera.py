"""Frames from a camera, through OpenCV, which knows each system's way to reach one."""

from itertools import count

from pdmcore._base.opencv import cv2
from pdmcore.errors import FileError
from pdmcore.video.frame import Frame, Frames, Reader

# OpenCV takes a camera's index as a C int.
_LARGEST_INDEX = 2**31 - 1


class CameraReader(Reader):
    """A camera, by its index or its device's path."""

    def __init__(self, device: str, name: str) -> None:
        if device.isdecimal():
            self._capture = cv2.VideoCapture(min(int(device), _LARGEST_INDEX))
        else:
            # OpenCV crashes on text that is not valid Unicode.
            self._capture = cv2.VideoCapture(device.encode(errors="replace").decode())
        if not self._capture.isOpened():
            raise FileError(f"cannot open {name}: it is not there, is busy, or sends no video")
        if (rate := self._capture.get(cv2.CAP_PROP_FPS)) > 0:
            self.fps = rate

    def frames(self) -> Frames:
        for index in count():
            read, image = self._capture.read()
            if not read:
                return
            yield Frame(image, index, index / self.fps)

    def close(self) -> None:
        self._capture.release()
