"""What a run of tracking came to: its frames, those with an object, and its latency."""

import math
from collections import Counter
from dataclasses import dataclass, field
from itertools import accumulate

# Bins for each factor of e in a duration, so that a percentile is right to a quarter of a percent.
_BINS_PER_E = 200


class Latencies:
    """Percentiles of durations, in memory that does not grow with their number."""

    def __init__(self) -> None:
        self._bins = Counter[int]()

    def add(self, seconds: float) -> None:
        """Counts one duration."""
        self._bins[round(_BINS_PER_E * math.log(max(seconds, 1e-9)))] += 1

    def milliseconds(self, percent: float) -> float:
        """The duration that this share of them did not exceed; 0 if there were none."""
        bins = sorted(self._bins)
        rank = percent / 100 * self._bins.total()
        for one, reached in zip(bins, accumulate(self._bins[one] for one in bins), strict=True):
            if reached >= rank:
                return round(1000 * math.exp(one / _BINS_PER_E), 4)
        return 0.0

    def __str__(self) -> str:
        return f"p50 {self.milliseconds(50):.3f} ms, p99 {self.milliseconds(99):.3f} ms"


@dataclass
class Summary:
    """The figures of one source. `error` says why it ended early, if it did."""

    source: str
    frames: int = 0
    held: int = 0  # frames with an object
    mended: int = 0  # frames in which a gap was filled
    dropped: int = 0
    ids: set[int] = field(default_factory=set)
    seconds: float = 0.0  # of the whole run: decoding, tracking, drawing and writing
    tracking: Latencies = field(default_factory=Latencies)
    decoding: Latencies = field(default_factory=Latencies)
    error: Exception | None = None

    @property
    def fps(self) -> float:
        """The frames a second of the whole run."""
        return round(self.frames / self.seconds, 1) if self.seconds else 0.0

    def figures(self) -> dict[str, object]:
        """The figures, for JSON."""
        return {
            "source": self.source,
            "frames": self.frames,
            "held": self.held,
            "mended": self.mended,
            "dropped": self.dropped,
            "ids": len(self.ids),
            "fps": self.fps,
            "tracking_ms": {f"p{p}": self.tracking.milliseconds(p) for p in (50, 99)},
            "decoding_ms": {f"p{p}": self.decoding.milliseconds(p) for p in (50, 99)},
            "error": self.error and str(self.error),
        }

    def __str__(self) -> str:
        share = self.held / max(1, self.frames)
        noun = "id" if len(self.ids) == 1 else "ids"
        dropped = f"; {self.dropped} frames dropped" if self.dropped else ""
        mended = f"; gaps filled in {self.mended}" if self.mended else ""
        return (
            f"{self.source}: {self.frames} frames at {self.fps:g} frames a second; "
            f"held in {self.held} ({share:.1%}), {len(self.ids)} {noun}{mended}{dropped}\n"
            f"  tracking  {self.tracking}\n"
            f"  decoding  {self.decoding}"
        )
