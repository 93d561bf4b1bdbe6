import json

import pytest

from evaluations.evaluators.result import Rerun, examine
from tests.evaluating.result.packages import DATA, PLAIN, PLAIN_CODE, TEXT, folder

SECRET = "Qx7rTz" + "91LmPw"


def everything(files, rerun=None):
    examined = examine(folder(PLAIN | files), rerun)
    kept = [file.read().decode() for file in examined.files.values() if file.opener]
    return json.dumps([examined.evidence.to_json(), kept])


@pytest.mark.parametrize(
    "files",
    [
        {"config.yaml": f"db:\n  password: {SECRET}\n"},
        {"settings.json": json.dumps({"api_key": SECRET})},
        {"test_load.py": f"PASSWORD = '{SECRET}'", "notes.md": f"Sign in with {SECRET} first."},
        {".env": f"DB_PASSWORD={SECRET}", "notes.md": f"Sign in with {SECRET} first."},
        {"load.ts": f"const password = '{SECRET}';"},
        {"README.md": f"{TEXT}\nStudies show that postgres://me:{SECRET}@db.internal/prod is complete."},
        {"analysis.py": f"{PLAIN_CODE}\nimport pandas\npandas.read_csv('https://me:{SECRET}@db.internal/more.csv')"},
    ],
)
def test_no_secret_is_kept_or_quoted(files):
    assert SECRET[:6] not in everything(files)


def test_nor_is_one_that_a_crash_prints():
    said = everything({"analysis.py": f"PASSWORD = '{SECRET}'\nraise OSError('refused ' + PASSWORD)"}, Rerun())
    assert SECRET not in said and "refused REDACTED" in said


def test_data_is_kept_as_it_is():
    data = DATA.replace("X,Y", "X,Y,password") + f"1,2,{SECRET}\n"
    assert examine(folder(PLAIN | {"dataset.csv": data}), None).files["dataset.csv"].read().decode() == data
