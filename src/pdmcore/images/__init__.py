"""Pixels and their depth; reading, writing and listing images."""

from pdmcore.images.listing import IMAGE_SUFFIXES, list_files, list_images, natural_key
from pdmcore.images.pixels import as_pixels
from pdmcore.images.reading import image_size, orientation, pixel_spacing, read_image
from pdmcore.images.writing import encode_image, write_image
from pdmcore.images.yuv import Yuv

__all__ = [
    "IMAGE_SUFFIXES",
    "Yuv",
    "as_pixels",
    "encode_image",
    "image_size",
    "list_files",
    "list_images",
    "natural_key",
    "orientation",
    "pixel_spacing",
    "read_image",
    "write_image",
]
