"""MediaPipe as a teacher, which labels pictures of faces and hands.

MediaPipe 0.10.21 is the last release that carries its models and works offline. It needs NumPy 1,
so it runs in another interpreter, which the variable PDMCORE_TEACHER names.
"""

import json
import os
import subprocess
from pathlib import Path
from typing import IO, Literal, Self, cast

import numpy as np

from recipes.arrays import Array

Kind = Literal["face", "hand"]

_WORKER = Path(__file__).with_name("teacher_worker.py")
_POINTS = {"face": 478, "hand": 21}


class Teacher:
    """Labels one picture at a time, with no memory of the last. Use it in a `with` block."""

    def __init__(self, kind: Kind, *, most_objects: int = 1) -> None:
        python = os.environ.get("PDMCORE_TEACHER")
        if not python:
            raise SystemExit("Set PDMCORE_TEACHER to a Python that has mediapipe==0.10.21.")
        self._n_points = _POINTS[kind]
        self._process = subprocess.Popen(
            [python, "-I", _WORKER, kind, str(most_objects)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self._questions = cast(IO[bytes], self._process.stdin)
        self._answers = cast(IO[bytes], self._process.stdout)

    def label(self, image: Array) -> Array:
        """The objects in a BGR picture, as (objects, points, 3): x, y and depth, in pixels."""
        return self.label_with_sides(image)[0]

    def label_with_sides(self, image: Array) -> tuple[Array, list[bool]]:
        """The same, and for hands whether each is a right hand as the picture stands."""
        height, width = image.shape[:2]
        self._questions.write(f"{height} {width}\n".encode() + image.tobytes())
        self._questions.flush()
        answer = self._answers.readline()
        if not answer:
            raise SystemExit("The teacher stopped. Its own message is above.")
        points, are_right = json.loads(answer)
        shares = np.reshape(points, (-1, self._n_points, 3))
        # The teacher measures from the picture's corner, and pdmcore from that pixel's middle.
        return np.asarray(shares * (width, height, width) - (0.5, 0.5, 0)), are_right

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.communicate()
