"""MediaPipe's hand and face trackers. They need NumPy 1, so they run in another process.

0.10.21 is the last release that carries its models and works offline. Later ones report their use.
"""

import subprocess
import sys

from support.trials import CACHE

ENVIRONMENT = CACHE / "mediapipe-env"
WORKER = """
import sys, time, cv2, mediapipe
video = cv2.VideoCapture(sys.argv[1])
if sys.argv[2] == "face":
    tracker = mediapipe.solutions.face_mesh.FaceMesh(max_num_faces=1)
else:
    tracker = mediapipe.solutions.hands.Hands(max_num_hands=1)
with tracker:
    while (read := video.read())[0]:
        frame = cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB)
        begun = time.perf_counter()
        tracker.process(frame)
        print(time.perf_counter() - begun)
"""


def hand_frame_seconds(video):
    return frame_seconds(video, "hand")


def frame_seconds(video, kind):
    """The time of each frame of a video, without its decoding. `kind` is "face" or "hand"."""
    python, made = ENVIRONMENT / "bin" / "python", ENVIRONMENT / "made"
    if not made.exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
        install = [python, "-m", "pip", "install", "--quiet", "--no-compile", "mediapipe==0.10.21"]
        subprocess.run(install, check=True)
        made.touch()
    command = [python, "-c", WORKER, video, kind]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return [float(line) for line in done.stdout.split()]
