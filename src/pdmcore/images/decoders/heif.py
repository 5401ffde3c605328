"""HEIC, through libheif, which turns the pixels upright by itself."""

from typing import BinaryIO

import numpy as np
import pillow_heif

from pdmcore.images.decoders.base import Decoder
from pdmcore.images.page import Page


class HeifDecoder(Decoder):
    """A file's primary picture."""

    def __init__(self, file: BinaryIO) -> None:
        self._picture = pillow_heif.open_heif(file)
        self.size = self._picture.size

    def page(self, index: int) -> Page:
        return Page.from_rgb(np.array(self._picture))
