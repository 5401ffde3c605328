"""The systems that are compared, trained once and then kept outside the repository.

A system has `train` and `load`; `arguments(image, box)`, which is not timed; `call`, which is; and
`points(result)`. Its `key` changes whenever it might train another model.
"""

import hashlib
import json
import time
import warnings
from functools import cache
from pathlib import Path

import pdmcore
from support.trials import CACHE


@cache
def code_digest():
    """Of everything that is installed as pdmcore, the compiled core and ready models included."""
    folder = Path(pdmcore.__file__).parent
    files = [Path(pdmcore._core.__file__), *sorted([*folder.rglob("*.py"), *folder.rglob("*.pdm")])]
    return hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()


class Pdmcore:
    """With no method, `pdmcore.train` chooses one."""

    def __init__(self, method="cascade", **options):
        self.options = {"method": method, **options}
        names = {"asm": "ASM", "aam": "AAM", None: "default"}
        self.name = " ".join([names.get(method) or method.title(), *options.values()])
        self.key = repr((self.options, code_digest()))

    def train(self, data, path):
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            pdmcore.train(data, **self.options).save(path)

    def load(self, path):
        self.model = pdmcore.load(path)
        self.call = self.model.fit

    def arguments(self, image, box):
        return image, tuple(map(float, box))

    def points(self, result):
        return result.points


def trained(system, data):
    """Loads the system as trained on a set, and notes its `train_seconds` (of CPU) and `size`."""
    digest = hashlib.sha256(repr((system.key, data.contours, data.mirror, data.groups)).encode())
    digest.update(data.shapes.tobytes())
    for index, image in enumerate(data.image_paths):
        digest.update(image.read_bytes() if image else data.image(index).tobytes())
    path = CACHE / f"{digest.hexdigest()[:24]}.model"
    record = path.with_suffix(".json")
    if not record.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        begun = time.process_time()
        system.train(data, path)
        record.write_text(json.dumps(time.process_time() - begun))
    system.load(path)
    system.train_seconds, system.size = json.loads(record.read_text()), path.stat().st_size
    return system


def model_of(data, method="cascade"):
    """The model that a fitter's default options give."""
    return trained(Pdmcore(method), data).model
