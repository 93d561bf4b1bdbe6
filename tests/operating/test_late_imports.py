import sys

import pytest

from tests import processes, samples

# The pause keeps the package half imported until the other thread has arrived.
PACKAGE = {
    "outer/__init__.py": "import time; time.sleep(0.3)",
    "outer/inner/__init__.py": "from outer.inner import one, two",
    "outer/inner/one.py": "",
    "outer/inner/two.py": "",
}
RACE = """
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module
with ThreadPoolExecutor(2) as pool:
    by_statement = pool.submit(exec, "import outer.inner.one", {})
    by_function = pool.submit(import_module, "outer.inner.two")
by_statement.result(), by_function.result()
"""
STARTS = {
    "web": "import evalsite.wsgi",
    "worker": "import django; django.setup(); from evalsite.runtime import workers; workers.running(0).__enter__()",
}


@pytest.mark.parametrize("start", STARTS.values(), ids=STARTS)
def test_two_threads_can_enter_one_package_by_different_modules(tmp_path, start):
    samples.write(tmp_path, PACKAGE)
    options = {"command": (sys.executable, "-c"), "DJANGO_SETTINGS_MODULE": "evalsite.settings"}
    done = processes.run(tmp_path / "home", start + RACE, **options)
    assert done.returncode == 0, done.stderr
