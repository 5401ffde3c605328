"""menpofit needs an older NumPy, so it runs in another process, and times itself there."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np

from bench.peers.dlib_peer import grey
from support.trials import CACHE

ENVIRONMENT = CACHE / "menpo-env"


def python():
    """The interpreter of menpofit's environment, which is made if need be."""
    program = ENVIRONMENT / "bin" / "python"
    if not program.exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
        wanted = [
            "numpy==1.23.*",
            "scipy==1.11.*",
            "menpo",
            "menpofit",
            "opencv-python-headless<4.10",
        ]
        subprocess.run([program, "-m", "pip", "install", "--quiet", *wanted], check=True)
    return program


class Menpofit:
    suffix = ".pickle"

    def __init__(self, kind):
        self.kind, self.name, self.key = (
            kind,
            f"menpofit {kind}",
            f"menpofit-{kind.replace(' ', '-')}",
        )
        self._worker, self.own_seconds = None, 0

    def _ask(self, *request):
        if self._worker is None:
            words = [python(), Path(__file__).with_name("menpo_worker.py")]
            self._worker = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        pickle.dump(request, self._worker.stdin)
        self._worker.stdin.flush()
        if isinstance(reply := pickle.load(self._worker.stdout), Exception):
            raise reply
        return reply

    def train(self, data, path):
        images = [grey(data.image(index)) for index in range(len(data))]
        samples = [
            (image.shape, image.tobytes(), shape.tolist())
            for image, shape in zip(images, data.shapes, strict=True)
        ]
        self._ask("train", self.kind, samples, str(path))

    def load(self, path):
        self._ask("load", str(path))

    def arguments(self, image, box):
        return grey(image), list(map(float, box))

    def call(self, image, box):
        points, self.own_seconds = self._ask("fit", image.shape, image.tobytes(), box)
        return points

    def points(self, result):
        return np.array(result)
