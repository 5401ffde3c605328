"""Frames from files, folders, cameras and streams, and video files out."""

from pdmcore.video.frame import Frame
from pdmcore.video.reading import FrameSource, read_frames
from pdmcore.video.writing import VideoWriter

__all__ = ["Frame", "FrameSource", "VideoWriter", "read_frames"]
