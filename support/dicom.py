"""Small DICOM files for tests."""

import numpy as np
from pydicom import uid
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.encaps import encapsulate


def item(**attributes):
    """A data set with these attributes."""
    data = Dataset()
    data.update(attributes)
    return data


def write_dicom(path, frames, space="MONOCHROME2", compression=None, **attributes):
    """Writes a list of frames. `compression` is a transfer syntax and its encoder."""
    frames = np.array(frames)
    data = item(SOPClassUID=uid.SecondaryCaptureImageStorage, SOPInstanceUID="1.2.3")
    data.file_meta = FileMetaDataset()
    data.set_pixel_data(frames if len(frames) > 1 else frames[0], space, 8 * frames.itemsize)
    data.update(attributes)
    if compression:
        data.file_meta.TransferSyntaxUID, encode = compression
        data.PixelData = encapsulate([encode(frame.view(f"u{frame.itemsize}")) for frame in frames])
    data.save_as(path, enforce_file_format=True)
    return path
