"""The result evaluator through the command and the pages."""

import json
import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from evaluations.models import Run
from tests import samples
from tests.evaluating.stand_in import Grading
from tests.pages.helpers import finish_upload, text

METHOD = """# Does rain go with yield?

We computed the Pearson correlation of the columns `rain` and `crop` in `data/plots.csv` (5 rows), following
Fisher (1915), doi:10.2307/2331838.
"""
CODE = """import pandas as pd
from scipy.stats import pearsonr

plots = pd.read_csv("data/plots.csv")
print(pearsonr(plots["rain"], plots["crop"]).statistic)
"""
FILES = {
    "README.md": METHOD,
    "analysis.py": CODE,
    "data/plots.csv": "rain,crop\n1,2\n2,1\n3,4\n4,3\n5,5\n",
    "results.json": json.dumps([{"metric": "pearson_r", "value": 0.8}]),
}
START = "/p/default/evaluate/?protocol=result"


@pytest.fixture
def plots(tmp_path):
    return samples.write(tmp_path / "plots", FILES)


def reliability(result):
    return result.json["runs"][0]["details"]["source_reliability"]


def test_both_files_are_written_and_read_back_as_the_saved_run(cli, ingest, plots, tmp_path):
    result = cli("evaluate", "result", plots, "--out", tmp_path / "out", "--save", "--json")
    written = json.loads((tmp_path / "out/result-evaluation.json").read_text())
    assert (written["source_reliability"], written["verdict"]) == ("RELIABLE", result.json["runs"][0]["band"])
    assert "Source Reliability: RELIABLE" in (tmp_path / "out/result-evaluation.txt").read_text()
    assert (ingest(tmp_path / "out")["unchanged"], Run.objects.get().audit) == (1, [])


def test_only_run_code_finds_a_changed_number(cli, plots):
    (plots / "results.json").write_text(FILES["results.json"].replace("0.8", "0.93"))
    assert reliability(cli("evaluate", "result", plots, "--json")) == "RELIABLE"
    result = cli("evaluate", "result", plots, "--run-code", "--json")
    assert (result.status, reliability(result), result.json["runs"][0]["severity"]) == (1, "UNRELIABLE", "CRITICAL")


def test_an_archive_is_the_same_as_its_folder(cli, plots, tmp_path):
    archive = shutil.make_archive(tmp_path / "sent", "zip", tmp_path, "plots")
    one, other = (cli("evaluate", "result", path, "--json").json["runs"][0] for path in (plots, archive))
    assert (one["name"], one["scores"]) == (other["name"], other["scores"])


def test_a_model_that_finds_an_invented_name_makes_it_unreliable(cli, model, plots):
    entities = cli("evaluate", "result", plots, "--json").json["runs"][0]["details"]["entities"]
    model.default = Grading(9, invented=(entities[0], "Never listed"))
    result = cli("evaluate", "result", plots, "--judge", "model", "--json")
    assert (result.status, reliability(result)) == (1, "UNRELIABLE")
    assert (entities[0] in result.json["runs"][0]["bugs"][-1]["description"], "Never" in result.out) == (True, False)


def test_from_the_page_a_folder_keeps_its_paths_and_nothing_runs(client, tmp_path):
    files = {**FILES, "analysis.py": CODE + f"open({str(tmp_path / 'ran')!r}, 'w')\n"}
    parts = [SimpleUploadedFile(path.rpartition("/")[2], content.encode()) for path, content in files.items()]
    client.post(START, {"folder": parts, "paths": json.dumps([f"plots/{path}" for path in files])})
    page = text(client.get(finish_upload().result_url()))
    assert ("Source reliability RELIABLE" in page, Run.objects.get().name) == (True, "plots")
    assert not (tmp_path / "ran").exists()


def test_a_package_with_no_results_fails_with_its_reason(client):
    client.post(START, {"file": SimpleUploadedFile("analysis.py", CODE.encode())})
    assert "It could not be evaluated" in text(client.get(finish_upload().result_url()))
    assert not Run.objects.exists()


def test_a_secret_in_the_code_is_neither_stored_nor_sent(cli, db, model, plots, settings):
    secret = "AKIA" + "Q3EGRT5BXW7NM2KD"
    (plots / "analysis.py").write_text(f'{CODE}KEY = "{secret}"\n')
    cli("evaluate", "result", plots, "--judge", "model", "--save")
    stored = "".join(path.read_text() for path in settings.MEDIA_ROOT.rglob("*") if path.is_file())
    assert [("KEY = " in each, secret in each) for each in (stored, model.requests[0].message)] == [(True, False)] * 2


def test_a_correlation_answers_a_question_in_everyday_words(cli, plots):
    alignment = cli("evaluate", "result", plots, "--json").json["runs"][0]["details"]["alignment"]
    assert {"result": "pearson_r = 0.8", "criterion": "the strength of the association (inferred)"} in alignment
