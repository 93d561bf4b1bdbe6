"""Run as a module, it installs Chromium if there is none."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

from evaluations.evaluators.sprint.chromium import find


def install():
    with sync_playwright() as playwright:
        if find() or Path(playwright.chromium.executable_path).exists():
            return
    if shutil.which("apt-get") and os.geteuid() == 0 and "Debian" in Path("/etc/issue").read_text():
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        quiet = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "install", "-qqy", "--no-install-recommends", "chromium"], check=True, env=quiet)
    elif subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"]).returncode:
        sys.exit("No browser could be installed. Install Chromium, or set EVALSITE_CHROMIUM to its path.")


if __name__ == "__main__":
    install()
