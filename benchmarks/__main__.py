import argparse
import importlib
import subprocess
import sys

WITH_OPTIONS = ("mlflow", "growth")
NAMES = ("limits", "results", "statistics", "faults", "waits", *WITH_OPTIONS)

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("name", nargs="?", choices=(*NAMES, "grouping"), help="default: all but grouping")
parser.add_argument("options", nargs=argparse.REMAINDER, help="for mlflow, growth and grouping: see their --help")
asked = parser.parse_args()
if asked.name is None:  # A process each, since a child's peak memory starts from its parent's.
    sys.exit(any([subprocess.call([sys.executable, "-m", "benchmarks", name]) for name in NAMES]))  # noqa: C419
elif asked.name == "grouping":
    importlib.import_module("benchmarks.grouping").main(asked.options)
elif asked.name in WITH_OPTIONS:
    importlib.import_module(f"benchmarks.{asked.name}.report").main(asked.options)
elif asked.options:
    parser.error(f"{asked.name} takes no options.")
else:
    importlib.import_module(f"benchmarks.{asked.name}").main()
