"""Video files give true frames, numbers and times, and say what is wrong with them."""

import os
import resource
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile

import pdmcore
from pdmcore._base.pyav import av
from pdmcore.video import VideoWriter, read_frames
from pdmcore.video.numbering import Numbering
from pdmcore.video.recording import Recording
from support.dicom import write_dicom
from tests.video.numbered import encode, number_on, numbered, read

CASES = Path(__file__).parent / "cases"
RAMP = np.tile(np.linspace(0, 1, 64), (48, 1))


def write(path, n=100):
    with VideoWriter(path, 25) as video:
        for index in range(n):
            video.write(numbered(index))
    return path


def sound(path):
    frames, said, error = read(path)
    assert (said, error) == ([], "")
    assert [frame.index for frame in frames] == list(range(len(frames)))
    return frames


def zero(path, start, length):
    """Wipes a stretch of a file. Both figures are shares of its size."""
    contents = bytearray(path.read_bytes())
    first, count = int(start * len(contents)), int(length * len(contents))
    contents[first : first + count] = bytes(count)
    path.write_bytes(contents)


@pytest.mark.parametrize(
    ("name", "count"),
    [("trimmed.mp4", 120), ("longaudio.mkv", 60), ("copy.avi", 60), ("five_pages.tif", 5)],
)
def test_a_sound_file_is_not_called_damaged(name, count):
    times = [frame.time for frame in sound(CASES / name)]
    assert times == pytest.approx(np.arange(count) / 30, abs=0.001)
    assert read_frames(CASES / name).count == count


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts"])
def test_a_pause_in_a_recording_is_no_lost_frame(tmp_path, suffix):
    stamps = [*range(20), *range(70, 90)]
    frames = sound(encode(tmp_path / f"a{suffix}", "libx264", stamps))
    assert [frame.time for frame in frames] == pytest.approx(np.array(stamps) / 25)
    assert [number_on(frame.image) for frame in frames] == list(range(40))


def test_a_bad_frame_is_named_and_later_ones_keep_their_numbers():
    frames, (said,), error = read(CASES / "one_bad_frame.avi")
    assert [frame.index for frame in frames] == [*range(10), *range(11, 30)]
    assert frames[10].time == pytest.approx(11 / 30)
    assert "one_bad_frame.avi: frame 10 is damaged" in said
    assert not error


@pytest.mark.parametrize("bad", [0, 33, 99])
def test_a_bad_h264_packet_is_named_even_at_either_end(tmp_path, bad):
    path = encode(tmp_path / "a.mp4", "libx264")
    with av.open(str(path)) as container:
        packet = list(container.demux())[bad]
        start, size, number = packet.pos, packet.size, round(25 * packet.pts * packet.time_base)
    with path.open("rb+") as file:
        file.seek(start)
        file.write(bytes(size))
    frames, (said,), _ = read(path)
    # Nothing can be decoded without the first key frame, until the next.
    lost = range(10) if bad == 0 else [number]
    assert [frame.index for frame in frames] == [at for at in range(100) if at not in lost]
    assert f" {number} " in said


def test_a_pause_in_a_transparent_webm_is_no_hole(tmp_path):
    with av.open(str(tmp_path / "a.webm"), "w") as container:
        stream = container.add_stream("libvpx-vp9", 25)
        context = stream.codec_context
        context.height, context.width, context.pix_fmt = 48, 112, "yuva420p"
        for stamp in (0, 1, 9):
            pixels = np.dstack([numbered(stamp), numbered(stamp + 1)[..., 0]])
            picture = av.VideoFrame.from_ndarray(pixels, format="rgba")
            picture.pts = stamp
            container.mux(stream.encode(picture))
        container.mux(stream.encode(None))
    assert len(sound(tmp_path / "a.webm")) == 3


@pytest.mark.parametrize("length", [0.01, 0.3])
@pytest.mark.parametrize("suffix", [".mkv", ".avi"])
def test_frames_after_a_hole_keep_their_numbers(tmp_path, suffix, length):
    zero(path := write(tmp_path / f"a{suffix}"), 1 / 3, length)
    frames, (said,), error = read(path)
    numbers = [frame.index for frame in frames]
    assert numbers == [number_on(frame.image) for frame in frames]
    lost = sorted(set(range(100)) - set(numbers))
    assert all(f" {number} " in said for number in (lost[0], lost[-1]))
    assert (numbers[-1], error) == (99, "")


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi", ".ts", ".flv"])
def test_h264_is_in_step_again_from_the_key_frame_after_a_hole(tmp_path, suffix):
    zero(path := encode(tmp_path / f"a{suffix}", "libx264"), 0.4, 0.1)
    frames, said, error = read(path)
    assert said
    assert not error
    last = [(frame.index, round(25 * frame.time), number_on(frame.image)) for frame in frames[-20:]]
    assert last == [(number,) * 3 for number in range(80, 100)]


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
@pytest.mark.parametrize("kept", [0.92, 0.995])
def test_a_cut_off_file_says_so_however_little_is_gone(tmp_path, suffix, kept):
    path = write(tmp_path / f"a{suffix}")
    os.truncate(path, int(kept * path.stat().st_size))
    frames, _, error = read(path)
    assert "is cut off" in error
    assert [number_on(frame.image) for frame in frames[:85]] == list(range(85))


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
def test_an_unfinished_download_of_full_size_is_not_passed_in_silence(tmp_path, suffix):
    zero(path := write(tmp_path / f"a{suffix}"), 0.75, 0.25)
    _, said, error = read(path)
    assert "damaged" in error + "".join(said)


def test_display_rotation_and_flips_are_applied():
    base, turned, flipped = (
        sound(CASES / f"{name}.mp4")[7].image for name in ("base", "rot90", "hflip")
    )
    assert (turned == np.rot90(base)).all()
    assert (flipped == base[:, ::-1]).all()


def test_twelve_bits_in_sixteen_keep_their_levels():
    image = sound(CASES / "gray12in16.mkv")[0].image
    assert len(np.unique(image)) > 100
    assert image.max() > 200


@pytest.mark.parametrize("kind", ["tiff", "dicom", "folder", "mkv"])
def test_a_deep_recording_has_one_range_that_holds_all_of_it(tmp_path, kind):
    pages = np.array([30000 + RAMP * 100 * (1 + at) for at in range(5)]).astype("u2")
    path = tmp_path / f"a.{kind}"
    if kind == "tiff":
        tifffile.imwrite(path, pages)
    elif kind == "dicom":
        write_dicom(path, pages)
    elif kind == "folder":
        path.mkdir()
        for at, page in enumerate(pages):
            tifffile.imwrite(path / f"{at}.tif", page)
    else:
        with av.open(str(path), "w") as container:
            stream = container.add_stream("ffv1", 25, {"g": "1"})
            context = stream.codec_context
            context.height, context.width, context.pix_fmt = 48, 64, "gray16le"
            for page in pages:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(page, format="gray16le")))
            container.mux(stream.encode(None))
    brightest = [int(frame.image.max()) for frame in sound(path)]
    assert brightest == pytest.approx([51, 102, 153, 204, 255], abs=4)


def test_pages_have_the_times_that_their_file_states(tmp_path):
    pages = np.zeros((3, 2, 8, 8), "u1")
    metadata = {"axes": "TCYX", "finterval": 0.5}
    tifffile.imwrite(tmp_path / "a.tif", pages, imagej=True, metadata=metadata)
    write_dicom(tmp_path / "a.dcm", pages[:, 0], FrameTime=500)
    for path in tmp_path.iterdir():
        assert [frame.time for frame in sound(path)] == [0, 0.5, 1]


@pytest.mark.parametrize("name", ["five_pages.tif", "page by page"])
def test_a_cut_off_stack_says_so(tmp_path, name):
    path = tmp_path / "a.tif"
    if name == "page by page":
        for index in range(5):
            tifffile.imwrite(path, numbered(index), append=True, metadata=None)
    else:
        path.write_bytes((CASES / name).read_bytes())
    os.truncate(path, path.stat().st_size // 2)
    assert "cut off" in read(path)[2]


def test_an_mp4_is_what_browsers_play(tmp_path):
    with VideoWriter(tmp_path / "a.mp4") as video:
        video.write(np.full((47, 63, 3), (40, 120, 220), np.uint8))
    contents = (tmp_path / "a.mp4").read_bytes()
    assert contents[struct.unpack(">I", contents[:4])[0] + 4 :].startswith(b"moov")
    with av.open(str(tmp_path / "a.mp4")) as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt, codec.width, codec.height) == ("h264", "yuv420p", 64, 48)
    assert sound(tmp_path / "a.mp4")[0].image[9, 9] == pytest.approx((40, 120, 220), abs=5)


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".avi"])
def test_a_copy_keeps_a_varying_rate_and_its_length(tmp_path, suffix):
    frames = sound(CASES / "vfr.mkv")
    with VideoWriter(tmp_path / f"a{suffix}", 30) as video:
        for frame in frames:
            video.write(frame.image, time=frame.time, duration=frame.duration)
    copied = [frame.time for frame in sound(video.path)]
    assert copied == pytest.approx([frame.time for frame in frames], abs=0.001)
    with av.open(str(video.path)) as container:
        assert container.duration / av.time_base == pytest.approx(3.933, abs=0.002)


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".avi"])
@pytest.mark.parametrize("room", [0, 0.3, 0.9999])
def test_a_full_disk_keeps_the_old_video_and_names_it(tmp_path, suffix, room):
    old = write(tmp_path / f"a{suffix}", 30).read_bytes()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(room * len(old)), limits[1]))
    try:
        with pytest.raises(pdmcore.Error, match=rf"cannot write .*a\{suffix}"):
            write(tmp_path / f"a{suffix}", 30)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [old]


def test_an_error_in_the_block_stays_the_callers_own(tmp_path):
    def record():
        with VideoWriter(tmp_path / "a.mp4") as video:
            video.write(numbered(0))
            (tmp_path / "absent").read_text()

    with pytest.raises(FileNotFoundError, match="absent"):
        record()
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["caf\udce9.mp4", "a:b.mp4", "100%d.mp4"])
def test_any_name_will_do_and_no_setting_is_left_behind(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    environment = dict(os.environ)
    assert len(sound(write(name, 3))) == 3
    assert dict(os.environ) == environment


@pytest.mark.parametrize(
    ("size", "matrix", "rgb"),
    [((64, 48), 1, (200, 60, 40)), ((1280, 720), 2, (200, 60, 40)), ((64, 48), 2, (187, 47, 42))],
)
def test_colours_follow_the_stated_matrix_or_else_a_players_guess(tmp_path, size, matrix, rgb):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream("libx264", 25, {"qp": "1", "preset": "ultrafast"})
        context = stream.codec_context
        (context.width, context.height), context.colorspace = size, matrix
        picture = av.VideoFrame(*size, "yuv420p")
        for plane, level in zip(picture.planes, (92, 105, 190), strict=True):
            plane.update(bytes([level]) * plane.buffer_size)
        container.mux([*stream.encode(picture), *stream.encode(None)])
    assert sound(tmp_path / "a.mp4")[0].image[9, 9, ::-1] == pytest.approx(rgb, abs=4)


def test_a_raw_stream_has_the_rate_that_its_codec_states(tmp_path):
    with av.open(str(tmp_path / "a.h264"), "w") as container:
        stream = container.add_stream("libx264", 60)
        stream.codec_context.width = stream.codec_context.height = 32
        for picture in [*(av.VideoFrame(32, 32, "yuv420p") for _ in range(7)), None]:
            container.mux(stream.encode(picture))
    assert sound(tmp_path / "a.h264")[-1].time == pytest.approx(0.1, abs=0.002)


def test_a_frame_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("pdmcore.video.container._MAX_PIXELS", 1000)
    with pytest.raises(pdmcore.Error, match="a frame may have 1,000 pixels"):
        read_frames(write(tmp_path / "a.mp4", 1))


def test_a_writer_drops_no_frame(tmp_path):
    with VideoWriter(tmp_path / "joined.mp4", 25) as video:
        for index in range(20):
            video.write(numbered(index), time=index % 10 / 25)
    assert [frame.time for frame in sound(video.path)] == pytest.approx(np.arange(20) / 25)
    with pytest.warns(UserWarning, match="plays slower"), VideoWriter(tmp_path / "a.avi") as video:  # noqa: PT031
        for index in range(20):
            video.write(numbered(index), time=index / 120)
    assert [number_on(frame.image) for frame in sound(video.path)] == list(range(20))


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.avi", "a.ts", "a.h264"])
def test_any_frame_can_be_had_in_any_order(tmp_path, name, monkeypatch):
    monkeypatch.setattr("pdmcore.video.recording._KEPT_BYTES", 1)
    recording = Recording(encode(tmp_path / name, "libx264"))
    order = [57, 3, 99, 58, 0, 40, 39]
    assert [number_on(recording.image(index)) for index in order] == order
    assert [number_on(image) for _, image in recording.walk(30, -1, 100)] == list(range(30, -1, -1))
    with pytest.raises(pdmcore.Error, match="no frame 100"):
        recording.image(100)


def test_a_trimmed_files_frames_are_those_that_it_shows():
    frames, recording = sound(CASES / "trimmed.mp4"), Recording(CASES / "trimmed.mp4")
    assert all((recording.image(at) == frames[at].image).all() for at in (100, 0, 119, 45))


@pytest.mark.parametrize("size", [(322, 242), (1280, 720)])
def test_a_model_is_given_the_decoders_planes_in_the_same_colours(tmp_path, size):
    with VideoWriter(tmp_path / "clip.mp4") as video:
        video.write(pdmcore.synthetic.hand(size=size).image)
    (usual,) = read_frames(tmp_path / "clip.mp4")
    (in_place,) = read_frames(tmp_path / "clip.mp4")._for_model()
    assert isinstance(in_place.image, pdmcore.images.Yuv)
    assert np.abs(np.asarray(in_place.image, int) - usual.image).mean() < 1.5


def test_a_frame_that_damage_releases_early_does_not_shift_later_times():
    numbering = Numbering(tick=1, interval=1, has_index=True)
    for stamp in (0, 1, 3):
        numbering.expect(stamp)
    numbering.place(0, is_key=True, in_order=True)
    numbering.fail(1)
    numbering.place(3, is_key=False, in_order=True)
    for stamp in (2, 4):
        numbering.expect(stamp)
    place = numbering.place(4, is_key=True, in_order=True)
    assert (place.index, place.time) == (4, 4)
