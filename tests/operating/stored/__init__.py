"""Each released version's data, which every later version must open. A released folder is never made again."""

from pathlib import Path

VERSIONS = sorted(path.parent for path in Path(__file__).parent.glob("*/backup.tar.gz"))
