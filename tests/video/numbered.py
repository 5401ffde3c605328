"""Videos whose frames show their own numbers."""

import warnings

import numpy as np

import pdmcore
from pdmcore._base.pyav import av
from pdmcore.video import read_frames

BITS = 7
SIDE = 16


def numbered(index):
    image = np.random.default_rng(index).integers(100, 130, (48, BITS * SIDE, 3), np.uint8)
    for bit in range(BITS):
        image[:SIDE, SIDE * bit : SIDE * (bit + 1)] = 255 if index >> bit & 1 else 0
    return image


def number_on(image):
    centres = image[SIDE // 2, SIDE // 2 :: SIDE, 0]
    return sum(2**bit for bit, level in enumerate(centres) if level > 127)


def encode(path, codec, stamps=range(100), **container_options):
    """Writes at 25 frames a second, with a key frame in every ten and B-frames if it can."""
    with av.open(str(path), "w", container_options=container_options) as container:
        options = {"g": "10", "sc_threshold": "0"} | ({"bf": "2"} if "mpeg" in codec else {})
        stream = container.add_stream(codec.split()[0], 25, options if codec != "mjpeg" else {})
        context = stream.codec_context
        context.height, context.width = numbered(0).shape[:2]
        context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for index, stamp in enumerate(stamps):
            picture = av.VideoFrame.from_ndarray(numbered(index), format="bgr24")
            picture.pts = stamp
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
    return path


def read(path):
    """The frames, the warnings and the error, if any."""
    frames = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            frames.extend(read_frames(path))
            error = ""
        except pdmcore.Error as failure:
            error = str(failure)
    return frames, [str(one.message) for one in caught], error
