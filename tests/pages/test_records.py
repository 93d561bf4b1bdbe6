"""Each count opens what it counts."""

import sqlite3
import zipfile
from contextlib import closing

from django.core.files.storage import default_storage

from evaluations.core.files import DiskFolder
from evaluations.evaluators import session as rules
from evaluations.evaluators.session import counted as by_rules
from evaluations.readers.sessions import counted
from tests import samples
from tests.pages.helpers import text


def with_faults(folder):
    samples.session(folder, sources=5)
    (folder / "sources/src-2.md").unlink()
    samples.write(
        folder,
        {"sources/stray.md": "Text.", "notes/stray.md": "Notes.", "report.md": samples.REPORT.replace("[2].", "[7].")},
    )
    with closing(sqlite3.connect(folder / "state.db")) as database, database:
        database.executescript("""
            INSERT INTO findings VALUES ('f-2', 'It <b>floats.', '[]', 'Where?'), ('f-3', 'It is brown.', NULL, NULL);
            INSERT INTO searches VALUES ('arxiv', ' Kelp growth', 9, 0), ('', 'kelp farms', 0, 0);
            INSERT INTO gaps VALUES ('g-1', 'open'), ('g-2', 'resolved');
        """)
    return folder


def disagreements(path):
    """Return each count beside the length of its list, where the two differ, and how many counts were above zero."""
    folder, pairs = DiskFolder(path), []
    for name, value in rules.gather(folder).metrics.items():
        if name in by_rules.NAMES:
            pairs.append((name, value, len(by_rules.counted_by(folder, name).records)))
        elif name in counted.NAMES and value is not None:
            parts = value if isinstance(value, dict) else {None: value}
            pairs += [(name, n, len(counted.counted_by(folder, name, key).records)) for key, n in parts.items()]
    return [pair for pair in pairs if pair[1] != pair[2]], sum(bool(pair[1]) for pair in pairs)


def test_every_list_is_as_long_as_its_count(tmp_path):
    wrong, checked = disagreements(with_faults(tmp_path / "kelp"))
    assert wrong == [] and checked > 25


def test_so_it_is_in_real_sessions(corpus, tmp_path):
    for archive in (corpus / "sessions").glob("*.zip"):
        zipfile.ZipFile(archive).extractall(tmp_path)
    for folder in tmp_path.iterdir():
        wrong, checked = disagreements(folder)
        assert wrong == [] and checked > 20, folder.name


def test_a_count_on_a_runs_page_leads_to_its_rows(client, ingest, project, tmp_path):
    ingest(with_faults(tmp_path / "kelp"))
    run = project.runs.get(judge="reported")
    for address in (run.get_absolute_url(), run.artifact.get_absolute_url()):
        assert '?tab=records&amp;count=findings_unsourced">2 with no source' in client.get(address).text
        page = text(client.get(address, {"tab": "records", "count": "findings_unsourced"}))
        assert "It <b>floats." in page and "It is brown." in page and "It grows." not in page
    page = text(client.get(address, {"tab": "records", "count": "searches_by_provider", "key": "null"}))
    assert "kelp farms" in page and "openalex" not in page


def test_what_cannot_be_listed_says_why(client, ingest, project, tmp_path):
    ingest(with_faults(tmp_path / "kelp"))
    address = project.runs.get(judge="reported").get_absolute_url()
    assert "no such count" in text(client.get(address, {"tab": "records", "count": "zebras"}))
    default_storage.delete(project.originals.get(path="state.db").storage_name)
    assert "cannot be opened" in text(client.get(address, {"tab": "records"}))


def test_a_judges_word_for_a_count_opens_nothing(client, ingest, project):
    ingest({"a.json": samples.reflection(metrics={"findings_unsourced": 9})})
    page = client.get(project.runs.get().get_absolute_url(), {"tab": "metrics"})
    assert "findings_unsourced 9" in text(page) and "tab=records" not in page.text
