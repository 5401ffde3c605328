"""Draws the README's animation: python docs/images/make_animation.py hand.pdm"""

import sys
from pathlib import Path

from PIL import Image

import pdmcore
from pdmcore import drawing

if __name__ == "__main__":
    model = pdmcore.load(sys.argv[1])
    tracker, pictures = pdmcore.Tracker(model), []
    for scene in pdmcore.synthetic.clip(72, seed=1, size=(400, 300), noise=0):
        picture = drawing.canvas(scene.image)
        for track in tracker.update(scene.image):
            drawing.draw_shape(picture, track.points, model.contours)
        pictures.append(Image.fromarray(picture[..., ::-1]))
    # One palette and no dithering, so that the still background is stored once.
    palette = pictures[0].quantize(96, Image.Quantize.MAXCOVERAGE, kmeans=3)
    first, *rest = (
        one.quantize(palette=palette, dither=Image.Dither.NONE) for one in pictures[::2]
    )
    target = Path(__file__).with_name("tracking.gif")
    first.save(target, save_all=True, append_images=rest, duration=66, loop=0)
