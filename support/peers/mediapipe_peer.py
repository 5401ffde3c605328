"""MediaPipe's hand and face trackers. They need NumPy 1, so they run in another process.

0.10.21 is the last release that carries its models and works offline. Later ones report their use.
"""

import json
import subprocess
import sys

from support.trials import CACHE

ENVIRONMENT = CACHE / "mediapipe-env"
WORKER = """
import json, sys, time, cv2, mediapipe
path, kind, objects, frames, source = sys.argv[1:]
stills = source == "stills"
video = cv2.VideoCapture(path)
if kind == "face":
    tracker = mediapipe.solutions.face_mesh.FaceMesh(stills, max_num_faces=int(objects))
else:
    tracker = mediapipe.solutions.hands.Hands(stills, int(objects), model_complexity=0)
with tracker:
    for _ in range(int(frames)):
        if not (read := video.read())[0]:
            break
        frame = cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB)
        begun = time.perf_counter()
        result = tracker.process(frame)
        seconds = time.perf_counter() - begun
        height, width = frame.shape[:2]
        hands = [
            [(p.x * width - 0.5, p.y * height - 0.5, p.z * width) for p in one.landmark]
            for one in getattr(result, "multi_hand_landmarks", None) or ()
        ]
        # It names the sides of a mirror image.
        sides = getattr(result, "multi_handedness", None) or ()
        are_right = [one.classification[0].label == "Left" for one in sides]
        held = bool(hands or getattr(result, "multi_face_landmarks", None))
        print(json.dumps(dict(seconds=seconds, held=held, hands=hands, are_right=are_right)))
"""


def follow(video, kind, objects=1, frames=10**9, source="video"):
    """For each frame: `seconds` without the decoding, `held`, `hands`, and which `are_right`.

    `kind` is "face" for the face mesh, or "hand" for the lighter of the two hand models.
    If `source` is "stills", each frame is searched afresh.
    """
    python, made = ENVIRONMENT / "bin" / "python", ENVIRONMENT / "made"
    if not made.exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
        install = [python, "-m", "pip", "install", "--quiet", "--no-compile", "mediapipe==0.10.21"]
        subprocess.run(install, check=True)
        made.touch()
    command = [python, "-c", WORKER, video, kind, str(objects), str(frames), source]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    return [json.loads(line) for line in done.stdout.splitlines()]
