"""Answers bench/against.py's requests, one a line, using only what every release of pdmcore has."""

import json
import pickle
import statistics
import sys
import time
from pathlib import Path

import pdmcore


def median_seconds(work, calls):
    seconds = []
    for arguments in calls:
        begun = time.perf_counter()
        work(*arguments)
        seconds.append(time.perf_counter() - begun)
    return statistics.median(seconds)


class Worker:
    def __init__(self, job, model_path):
        self.job = pickle.loads(Path(job).read_bytes())
        self.model_path = model_path

    def prepare(self):
        contours = [pdmcore.Contour(*contour) for contour in self.job["contours"]]
        data = pdmcore.Dataset(*self.job["train"], contours=contours, mirror=self.job["mirror"])
        begun = time.perf_counter()
        path = self.model_path
        self.model = pdmcore.load(path) if path else pdmcore.Cascade.train(data)
        return time.perf_counter() - begun

    def calls(self, start):
        return zip(self.job["images"], map(tuple, self.job["boxes"][start]), strict=True)

    def points(self):
        starts = range(len(self.job["boxes"]))
        return [[self.model.fit(*call).points.tolist() for call in self.calls(i)] for i in starts]

    def fit(self):
        return median_seconds(self.model.fit, self.calls(0))

    def track(self):
        first, *rest = self.job["clip"]
        tracker = pdmcore.Tracker(self.model)
        tracker.start(first, start=self.model.find(first)[0].points)
        seconds = median_seconds(tracker.update, zip(rest))
        assert tracker.update(rest[-1])
        return seconds


if __name__ == "__main__":
    worker = Worker(*sys.argv[1:])
    for request in sys.stdin:
        print(json.dumps(getattr(worker, request.strip())()), flush=True)
