"""Runs experiments, prints their tables, and keeps them as JSON."""

import argparse
import json
import warnings
from dataclasses import asdict
from importlib import import_module
from pathlib import Path

from experiments import NAMES
from support.machine import description


def parse(words):
    parser = argparse.ArgumentParser(prog="python -m experiments", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help=f"of {', '.join(NAMES)} (default: all)")
    add("-o", "--output", type=Path, help="a JSON file. Other experiments that it holds are kept")
    add("--charts", type=Path, help="a folder to draw the charts in")
    add("--model", help="in place of a ready model")
    add("--sets", nargs="+", metavar="SET", help="only these of an experiment's sets or parts")
    add("--seed", type=int, default=0, help="of the trainings in own_objects")
    add("--sources", type=Path, help="the recipes', for further tables of the ready models")
    add("--alone", action="store_true", help="leave out dlib and MediaPipe")
    options = parser.parse_args(words)
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"there is no experiment called {', '.join(sorted(unknown))}")
    return options


def main(words=None):
    options = parse(words)
    for name in options.names or NAMES:
        tables = []
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            for table in import_module(f"experiments.{name}").run(options):
                print(table, flush=True)
                tables.append(asdict(table))
        if options.output:
            kept = json.loads(options.output.read_bytes()) if options.output.exists() else {}
            kept[name] = {"machine": description(), "tables": tables}
            options.output.write_text(json.dumps(kept, indent=1) + "\n")


if __name__ == "__main__":
    main()
