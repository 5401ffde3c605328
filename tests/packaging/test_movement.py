"""movement reads the tracks that we write. Its OpenCV clashes with ours, so it lives apart."""

import json
import sys

import numpy as np

import pdmcore
from support import arena
from support.programs import run

READ = """
import json, sys
from movement.io import load_poses
for read, path in zip((load_poses.from_sleap_file, load_poses.from_dlc_file), sys.argv[1:]):
    poses = read(path)
    places = poses.position.values  # by time, axis, point and individual
    names = [poses[name].values.tolist() for name in poses.position.dims[2:]]
    print(json.dumps([places.transpose(0, 3, 2, 1).tolist(), *names]))
"""


def test_movement_reads_sleaps_and_deeplabcuts_formats(tmp_path):
    points = arena.paths(6)
    tracks = pdmcore.Tracks.empty(*points.shape[:3])
    tracks.points[:], tracks.ids[:], tracks.names = points, (0, 1), ["Ada", "Bo"]
    tracks.confidence[:] = tracks.visibility[:] = 0.9
    tracks.scheme.point_names = arena.NAMES
    tracks.video = arena.record(tmp_path / "arena.mp4", points)
    tracks.clear(2, 1)
    files = [tmp_path / "tracks.slp", tmp_path / "tracks.h5"]
    for file in files:
        tracks.save(file)
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    programs = tmp_path / "venv" / "bin"
    run(programs / "pip", "install", "--quiet", "--no-compile", "movement")
    output = run(programs / "python", "-c", READ, *files, cwd=tmp_path)
    read = [json.loads(line) for line in output.splitlines() if line.startswith("[[")]
    assert len(read) == 2
    for places, point_names, names in read:
        assert (point_names, names) == (arena.NAMES, ["Ada", "Bo"])
        np.testing.assert_allclose(places, tracks.points, atol=1e-3)
