"""A pydicom plugin that decodes the JPEG family through imagecodecs."""

from contextlib import suppress

import numpy as np
from pydicom import uid
from pydicom.pixels.decoders.base import DecodeRunner, get_decoder

_CODECS = {
    **dict.fromkeys((uid.JPEGExtended12Bit, uid.JPEGLossless, uid.JPEGLosslessSV1), "jpeg8"),
    **dict.fromkeys(uid.JPEGLSTransferSyntaxes, "jpegls"),
    **dict.fromkeys(uid.JPEG2000TransferSyntaxes, "jpeg2k"),
}


def plugin_for(syntax: uid.UID) -> str:
    """The plugin to ask pydicom for, which is empty where its own choice will do."""
    if syntax not in _CODECS:
        return ""
    with suppress(ValueError):  # It has been added already.
        get_decoder(syntax).add_plugin(__name__, (__name__, "decode_frame"))
    return __name__


def is_available(syntax: uid.UID) -> bool:
    """pydicom asks this of each plugin."""
    return syntax in _CODECS


def decode_frame(encoded: bytes, runner: DecodeRunner) -> bytearray:
    """One frame's samples. pydicom then sees to their sign and their colour space."""
    import imagecodecs

    codec = _CODECS[runner.transfer_syntax]
    # Naming one space for both sides keeps libjpeg from converting.
    as_stored = {"colorspace": "RGB", "outcolorspace": "RGB"}
    options = as_stored if codec == "jpeg8" and runner.samples_per_pixel == 3 else {}
    samples = getattr(imagecodecs, f"{codec}_decode")(encoded, **options)
    if codec == "jpeg8":  # pydicom goes by the stream's marks, which lossless coders do not set.
        runner.set_option("photometric_interpretation", runner.get_option("stated_space"))
    runner.set_option("planar_configuration", 0)
    return bytearray(np.ascontiguousarray(samples.astype(runner.pixel_dtype)).data)
