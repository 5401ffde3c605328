"""Remakes `ready:face`: python -m recipes.face SOURCES WORK

SOURCES is the folder of downloads that docs/ready-face.md lists. WORK gets the checkpoints, from
which a later run resumes, and then face.pdm and head.npy, which belong in src/pdmcore/ready/.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

from pdmcore._base.files import write_file
from pdmcore.training.options import Options
from pdmcore.training.pipeline import train
from recipes.backgrounds import read_panoramas
from recipes.checkpoints import kept
from recipes.face import ict
from recipes.face.finding import faceless_pictures
from recipes.face.photos import label_photos, photo_paths
from recipes.face.pose_model import pose_model
from recipes.face.samples import SampleMaker
from recipes.face.template import Template
from recipes.face.training import FaceRecipe, dataset_of

_BATCHES = 12
_BATCH_SIZE = 1000
_SIGMAS = 4  # the limit of each shape mode; a yawn lies beyond the usual 3


def make(sources: Path, work: Path) -> None:
    """Runs whatever `work` does not hold yet."""
    print("Labelling the photographs", flush=True)
    photos = kept(work / "photos.pickle", lambda: label_photos(photo_paths(sources)))
    head = kept(
        work / "head.pickle", lambda: ict.read_head(sources, ict.landmark_vertices(sources))
    )
    template = Template(photos, head)
    np.save(work / "head.npy", pose_model(photos, template, head))

    print("Drawing the samples", flush=True)
    panoramas = read_panoramas(sources)
    maker = SampleMaker(photos, template, head, panoramas)
    samples = []
    for batch in range(_BATCHES):
        draw = partial(maker.batch, _BATCH_SIZE, np.random.default_rng(batch))
        samples += kept(work / f"samples-{batch}.pickle", draw)
    rng = np.random.default_rng(_BATCHES)
    gather = partial(faceless_pictures, sources, photos, samples, panoramas, rng)
    faceless = kept(work / "faceless.pickle", gather)

    recipe = FaceRecipe(Options(sigmas=_SIGMAS, progress=True), work, faceless)
    write_file(work / "face.pdm", train(dataset_of(samples), recipe))


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m recipes.face", description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("work", type=Path)
    make(**vars(parser.parse_args()))
