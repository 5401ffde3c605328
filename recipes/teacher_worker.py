"""The teacher's side of teacher.py: BGR pictures come in, and a line of JSON answers each."""

import json
import sys

import mediapipe
import numpy as np


def serve(kind: str, most_objects: int) -> None:
    """Answers until the input ends."""
    if kind == "face":
        model = mediapipe.solutions.face_mesh.FaceMesh(
            static_image_mode=True, max_num_faces=most_objects, refine_landmarks=True
        )
    else:
        model = mediapipe.solutions.hands.Hands(static_image_mode=True, max_num_hands=most_objects)
    while header := sys.stdin.buffer.readline():
        height, width = map(int, header.split())
        pixels = np.frombuffer(sys.stdin.buffer.read(height * width * 3), np.uint8)
        result = model.process(pixels.reshape(height, width, 3)[..., ::-1].copy())
        objects = getattr(result, f"multi_{kind}_landmarks") or []
        points = [[point.x, point.y, point.z] for one in objects for point in one.landmark]
        # MediaPipe takes every picture for a mirror image.
        sides = getattr(result, "multi_handedness", None) or []
        are_right = [side.classification[0].label == "Left" for side in sides]
        print(json.dumps([points, are_right]), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1], int(sys.argv[2]))
