"""How long the default Cascade takes to train: python -m bench.training [SET ...] [--threads N]

Each set's first fold is trained afresh. The checksum is the same for any number of threads.
"""

import argparse
import resource
import time
import warnings
import zlib

import pdmcore
import pdmcore.training.pipeline  # now, so that importing is not timed
from bench.systems import print_table
from support.trials import Trials


def row(name, threads):
    trials = Trials(name)
    fold = trials.folds[0]
    begun, begun_cpu = time.perf_counter(), time.process_time()
    model = pdmcore.Cascade.train(fold.train, threads=threads)
    seconds, cpu_seconds = time.perf_counter() - begun, time.process_time() - begun_cpu
    errors = trials.errors(lambda image, box: model.fit(image, box).points, fold)
    return [
        name,
        len(fold.train),
        f"{seconds:.1f}",
        f"{cpu_seconds:.1f}",
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f}",
        f"{errors.mean():.2f}",
        f"{zlib.crc32(model.to_bytes()):08x}",
    ]


def main():
    parser = argparse.ArgumentParser(description="Time the training of the default Cascade.")
    parser.add_argument("sets", nargs="*", default=["hands", "lfpw"])
    parser.add_argument("--threads", type=int, help="by default one for each core")
    given = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)
    print_table(
        ["set", "photos", "seconds", "CPU seconds", "peak MB so far", "error", "checksum"],
        [row(name, given.threads) for name in given.sets],
    )


if __name__ == "__main__":
    main()
