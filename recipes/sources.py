"""The public material that the recipes read, with its credits. All of it allows commercial use.

Each GitHub repository is cloned, under its own name, into one folder of sources. The exception is
anny, whose Python package is installed there.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

_OPENING = """\
This model is under pdmcore's MIT licence. It holds none of the pictures or meshes that it learned
from. Its labels are rendered, or model-labelled by Google's MediaPipe (Apache-2.0). These sources
were altered for its training:"""
_LICENCES = """\
CC BY 4.0: https://creativecommons.org/licenses/by/4.0/
CC0: https://creativecommons.org/publicdomain/zero/1.0/
Apache-2.0: https://www.apache.org/licenses/LICENSE-2.0
MIT, for each holder who is named above:"""


@dataclass(frozen=True)
class Source:
    """The files of a repository that match a pattern."""

    repository: str
    pattern: str
    credit: str

    @property
    def name(self) -> str:
        """Of its folder."""
        return self.repository.rpartition("/")[2]

    def paths(self, sources: Path, most: int | None = None) -> list[Path]:
        """All the files, or at `most` so many, evenly spaced."""
        paths = sorted((sources / self.name).glob(self.pattern))
        if not paths:
            raise SystemExit(
                f"There is no {sources / self.name / self.pattern}. It comes from "
                f"{self.repository}: see docs/guides/contribute.md."
            )
        count = min(len(paths), most or len(paths))
        return [paths[index] for index in np.arange(count) * len(paths) // count]


def credits_for(used: Iterable[Source]) -> str:
    """The credits of a model that has learned from these sources, with their licences' terms."""
    lines = dict.fromkeys(f"{one.credit}\n  https://github.com/{one.repository}" for one in used)
    licence = (Path(__file__).parents[1] / "LICENSE").read_text(encoding="utf-8")
    mit_terms = licence[licence.index("Permission is hereby granted") :]
    return "\n\n".join([_OPENING, "\n".join(lines), _LICENCES, mit_terms])


# Hands. A capture script has left a folder of about 100 frames for each sign.
_BURSTS = "data/*/*.jpg"
DIGITS = Source(
    "ardamavi/Sign-Language-Digits-Dataset",
    "Dataset/*/*.JPG",
    "Students of Ankara Ayrancı Anadolu High School, Zeynep Dikle and Arda Mavi. Apache-2.0",
)
ROOMS = Source("SubhiH/HandsDataset", "images/*.jpg", "SubhiH. Apache-2.0")
PINCHES = Source("MahmudulAlam/TI1K-Dataset", "t*/*.jpg", "© 2019 Md Mahmudul Alam. MIT")
BISINDO = Source(
    "rhiosutoyo/Indonesian-Sign-Language-BISINDO-Hand-Sign-Detection-Dataset",
    "collectedimages/*/*.jpg",
    "© 2024 Rhio Sutoyo. MIT",
)
JANKEN = Source("karaage0703/janken_dataset", "*/*.[jJ][pP][gG]", "© 2018 karaage. MIT")
STANDING = Source(
    "emrecandir9/custom-gesture-dataset", "dataset/photos/hand/*/*.jpg", "© 2025 emrecandir9. MIT"
)
HAZY_LETTERS = Source("t32rahman/ASL-ML", _BURSTS, "© 2023 Tamim Rahman. MIT")
BRIGHT_LETTERS = Source("HawkCodesZ/SignLang.AI", _BURSTS, "© 2024 HawkCodesZ. MIT")
COUNTING = Source("AnushkaPhogat16/ASL-translator", _BURSTS, "© 2024 Anushka Phogat. MIT")
LETTERS_BEFORE_FACE = Source(
    "Meyyappan-Dm/sign-language-detector", _BURSTS, "© 2025 Meyyappan-Dm. MIT"
)
SIGNS_ON_BODY = Source(
    "18401172024/SignLanguageDetection1",
    "*/images/*.jpg",
    "Shikha Tiwari's yolov5-demo, on Roboflow Universe. CC BY 4.0",
)
LETTERS_IN_ROOMS = Source(
    "Beastojenisto/AmericanSignLanguageDetectorYOLOv8",
    "American-Sign-Language-Letters-1/*/images/*.jpg",
    "David Lee's American Sign Language Letters. Public domain",
)
COUNTING_IN_ROOMS = Source(
    "dwivedi1997/Hand-Gesture-YOLOv8",
    "*/images/IMG*.jpg",  # its other pictures are screenshots
    "Hand Gesture Recognition, by lebanese-university-grkoz on Roboflow Universe. CC BY 4.0",
)
STUDIO_SIGNS = Source("nicknochnack/SignDETR", "data/*/images/*.jpg", "Nick Renotte. MIT")
MANY_SIGNS = Source("Darshan1223/Sign-Language-Translation", _BURSTS, "Darshan S. MIT")
BACKLIT_SIGNS = Source("MehdiDinari/Hand-Shape-Detection", _BURSTS, "Mehdi Dinari. MIT")
HAND_MESH = Source(
    "naver/anny",
    "anny/data/mpfb2",
    "MakeHuman's mesh and rig, with skinning weights by NAVER. CC0",
)

# Faces.
_FAIRFACE = "FairFace, by Kimmo Kärkkäinen and Jungseock Joo. CC BY 4.0"
PORTRAITS = Source(
    "Hainish/congress-images-225x275",
    "images/*.jpg",
    "Official portraits of the US Congress, by the Government Printing Office. Public domain",
)
FAIRFACE_SAMPLES = (
    # Its other pictures are not FairFace's.
    Source("thlaiquid-ai/demographic-test-images", "fairface/fairface_*.jpg", _FAIRFACE),
    Source(
        "sfc-gh-amgupta/agent_commerce",
        "beauty_analyzer/data/generated/images/faces/*.jpg",
        _FAIRFACE,
    ),
    Source("weonalazarus/vision-language-model-bias-analysis", "val_sampled/*.jpg", _FAIRFACE),
)
FAIRFACE = Source("sumanvithaeadala/EthnicityDetection", "fair_face/train/*.jpg", _FAIRFACE)
HEAD_MESH = Source(
    "ICT-VGL/ICT-FaceKit", "FaceXModel", "© 2020 USC Institute for Creative Technologies. MIT"
)

# Backgrounds.
PANORAMAS = Source("pmndrs/assets", "src/hdri/*", "Panoramas by Poly Haven. CC0")
CLOTHES = Source("alexeygrigorev/clothing-dataset-small", "*/*/*.jpg", "Alexey Grigorev. CC0")
_GROCERY_STORE = "marcusklasson/GroceryStoreDataset", "© 2019 Marcus Klasson. MIT"
GROCERIES = Source(_GROCERY_STORE[0], "dataset/t*/**/*.jpg", _GROCERY_STORE[1])
# Fruit and vegetables alone, since most packages are held in a hand.
PRODUCE = Source(_GROCERY_STORE[0], "dataset/t*/[FV]*/**/*.jpg", _GROCERY_STORE[1])
