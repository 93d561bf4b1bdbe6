"""What each release stored and offered, which every later version must keep. A folder is never made again.

`54a9286` was made by the released commit. `0.1.0` is from before that commit's last migration.
"""

from pathlib import Path

VERSIONS = sorted(path.parent for path in Path(__file__).parent.glob("*/backup.tar.gz"))
RELEASES = [folder for folder in VERSIONS if (folder / "interface.txt").exists()]
