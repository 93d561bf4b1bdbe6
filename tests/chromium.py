"""Run as a module, it installs Chromium if there is none, and checks that it starts."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Error, sync_playwright

from evaluations.evaluators.sprint.browser.chromium import find

ADVICE = "Install Chromium, or run `playwright install --with-deps chromium`, or set EVALSITE_CHROMIUM to its path."


def install():
    can_install_packages = bool(shutil.which("apt-get")) and os.geteuid() == 0
    if can_install_packages and platform.freedesktop_os_release()["ID"] == "debian":
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        quiet = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(["apt-get", "install", "-qqy", "--no-install-recommends", "chromium"], check=True, env=quiet)
        return
    # Playwright's own browser needs libraries and fonts that a bare system lacks.
    with_libraries = ["--with-deps"] if can_install_packages else []
    if subprocess.run([sys.executable, "-m", "playwright", "install", *with_libraries, "chromium"]).returncode:
        sys.exit(f"No browser could be installed. {ADVICE}")


def main():
    with sync_playwright() as playwright:
        if not find() and not Path(playwright.chromium.executable_path).exists():
            install()
        try:
            playwright.chromium.launch(executable_path=find()).close()
        except Error as error:
            sys.exit(f"The browser does not start: {error.message}\n{ADVICE}")


if __name__ == "__main__":
    main()
