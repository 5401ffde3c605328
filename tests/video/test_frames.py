"""Frames from files, folders and streams, and video files out."""

import threading
import time
from unittest import mock

import numpy as np
import pytest

import pdmcore
from pdmcore._base.opencv import cv2
from pdmcore.images import write_image
from pdmcore.video import VideoWriter, read_frames
from pdmcore.video.reading import is_live, source_name
from pdmcore.video.summary import Latencies
from tests.video.rtsp import rtsp_camera
from tests.video.stream import camera, recording


def greys(n):
    return [np.full((47, 63), 5 * at, np.uint8) for at in range(n)]


def write(path, images, fps=25):
    with VideoWriter(path, fps) as video:
        for image in images:
            video.write(image)
    return path


@pytest.mark.parametrize("suffix", [".mp4", ".avi", ".mkv"])
def test_a_video_reads_back_with_its_times_and_loses_no_odd_row(tmp_path, suffix):
    frames = list(read_frames(write(tmp_path / f"видео 1{suffix}", greys(5))))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(5) / 25)
    assert [frame.image.mean() for frame in frames] == pytest.approx(5 * np.arange(5), abs=4)
    assert frames[0].image.shape == (48, 64, 3)


def test_a_failed_block_leaves_no_video(tmp_path):
    with pytest.raises(pdmcore.Error, match="NoneType"):
        write(tmp_path / "a.mp4", [*greys(2), None])
    assert not any(tmp_path.iterdir())


def test_a_folder_plays_in_natural_order_past_a_broken_frame(tmp_path):
    for number in (10, 2, 1):
        write_image(tmp_path / f"f{number}.png", np.full((4, 4), number, np.uint8))
    (tmp_path / "f3.png").write_text("?")
    with pytest.warns(UserWarning, match=r"f3\.png"):
        frames = [(f.index, f.time, f.image[0, 0]) for f in read_frames(tmp_path, fps=10)]
    assert frames == [(0, 0, 1), (1, 0.1, 2), (3, 0.3, 10)]


@pytest.mark.parametrize("suffix", [".avi", ".mkv"])
def test_a_cut_off_file_gives_its_frames_and_then_says_so(tmp_path, suffix):
    noise = np.random.default_rng(0).integers(0, 255, (30, 48, 64), np.uint8)
    path = write(tmp_path / f"a{suffix}", noise)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    frames = []
    with pytest.raises(pdmcore.Error, match=r"cut off.* of 30 frames"):
        frames.extend(read_frames(path))
    assert 10 < len(frames) < 20


def test_what_is_no_video_is_named(tmp_path):
    (tmp_path / "a.mp4").write_text("?")
    with pytest.raises(ValueError, match=r"a\.mp4: it is not a video"):
        read_frames(tmp_path / "a.mp4")
    with pytest.raises(FileNotFoundError, match=r"b\.mp4"):
        read_frames(tmp_path / "b.mp4")


def test_a_reader_that_falls_behind_a_stream_gets_its_newest_frame():
    with camera(greys(40), interval=0.01) as url, read_frames(url) as source:
        first = next(source)
        for _ in range(1000):  # stay busy until the stream has run out
            if source.dropped == 38:
                break
            time.sleep(0.01)
        assert first.index < 39
        last = next(source)
        assert (last.index, source.dropped) == (39, 38)
        assert last.image.mean() == pytest.approx(5 * 39, abs=2)
        with pytest.raises(OSError, match="stopped sending after 40 frames"):
            next(source)


def test_a_stream_that_stalls_is_an_error_and_a_stop_is_not():
    with camera(greys(30), then="stall") as url, pytest.raises(OSError, match=r"send|sent nothing"):
        list(read_frames(url, timeout=1.5))
    stop = threading.Event()
    with camera(greys(30), then="stall") as url, read_frames(url, stop=stop) as source:
        next(source)
        stop.set()
        assert list(source) == []


@pytest.mark.parametrize("transport", ["TCP", "UDP"])
def test_an_rtsp_camera_is_read_by_whichever_transport_gets_through(transport):
    grey = np.full((48, 64), 100, np.uint8)
    with rtsp_camera(grey, transport) as url, read_frames(url) as source:
        assert next(source).image.mean() == pytest.approx(100, abs=3)


def test_a_title_that_is_not_utf8_does_not_keep_a_video_from_opening(tmp_path):
    path = write(tmp_path / "a.mkv", greys(3))
    assert b"Lavf" in path.read_bytes()  # The name of the writing library is a tag.
    path.write_bytes(path.read_bytes().replace(b"Lavf", b"caf\xe9"))
    assert len(list(read_frames(path))) == 3


def test_a_camera_gives_frames_and_is_let_go(monkeypatch):
    capture = mock.Mock(**{"get.return_value": 15.0, "read.return_value": (True, greys(2)[1])})
    monkeypatch.setattr(cv2, "VideoCapture", {3: capture}.get)
    with read_frames(3) as source:
        assert (source.live, source.fps, next(source).image.mean()) == (True, 15, 5)
    capture.release.assert_called()
    capture.isOpened.return_value = False
    with pytest.raises(OSError, match="cannot open camera 3"):
        read_frames("3")


def test_cameras_and_urls_are_live_and_a_password_is_never_shown():
    assert [is_live(source) for source in (0, "1", "rtsp://127.0.0.1/a", "a.mp4")] == [True] * 3 + [
        False
    ]
    assert source_name("rtsp://me:p@ss@127.0.0.1:554/a?key=k") == "rtsp://127.0.0.1:554/a"


def test_latency_percentiles_are_those_of_the_durations():
    latencies = Latencies()
    for milliseconds in range(1, 1001):
        latencies.add(milliseconds / 1000)
    assert [latencies.milliseconds(p) for p in (50, 99)] == pytest.approx([500, 990], rel=0.003)


def test_a_recording_behind_a_url_gives_every_frame_or_says_that_it_is_cut_off(tmp_path):
    whole = write(tmp_path / "a.mkv", greys(50)).read_bytes()
    with recording(whole) as url:
        assert [frame.index for frame in read_frames(url)] == list(range(50))
    with recording(whole[: len(whole) // 2]) as url, pytest.raises(ValueError, match="cut off"):
        list(read_frames(url))
