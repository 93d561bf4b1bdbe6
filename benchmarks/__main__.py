import argparse
import importlib

NAMES = ("limits", "statistics", "faults")

parser = argparse.ArgumentParser(prog="python -m benchmarks")
parser.add_argument("name", nargs="?", choices=NAMES, help="default: all")
chosen = parser.parse_args().name
for name in [chosen] if chosen else NAMES:
    importlib.import_module(f"benchmarks.{name}").main()
