"""A deep-research session with nothing wrong with it, for tests to spoil one way at a time."""

import json
import sqlite3
from contextlib import closing

from evaluations.core.files import DiskFolder
from evaluations.evaluators.session import gather
from evaluations.judges.rules import judge
from tests import samples

QUESTIONS = (
    "How fast do kelp fronds lengthen in spring?",
    "Which grazers strip kelp from reefs?",
    "How much carbon does kelp bury offshore?",
)
QUERIES = (
    ("openalex", "kelp frond lengthening spring", "keyword", "manual"),
    ("crossref", "urchin grazers reef barrens", "keyword", "manual"),
    ("core", "macroalgae carbon burial offshore", "keyword", "manual"),
    ("openalex", "10.1000/kelp.1", "cited_by", "citation"),
    ("crossref", "polar sediment cores", "keyword", "manual"),
    ("core", "otter recovery", "keyword", "manual"),
)
MILESTONES = ("Brief set", "Source acquisition", "Readers done", "Gap mode", "Synthesis handoff")
ENTRY = "We hold 9 useful papers so far. Burial is the weakest strand, so the next step favours it."
REPORT = """# Kelp forests

## Key Findings

Kelp grows quickly, falls quickly to urchins, and locks away a small but real part of what it fixes. Managers
who want the last must first deal with the second, because a grazed reef exports nothing at all for years.

## Growth

Fronds lengthen fast in spring, by up to 30 cm a day, while nitrate is plentiful and the days draw out [1][2].
The pace halves by late summer, when the surface water warms and the nutrients run short for weeks on end [3].

## Grazing

Urchins are the grazers that strip whole reefs, and a front of them can clear 4 m of forest in a month [4][5].
Snails and fish take tissue too, but seldom kill a plant, and otters keep all of them in check where they live [6].

## Carbon

Kelp buries carbon offshore when torn plants sink into canyons, about 11% of its yearly production [7][8].
The rest is eaten or rots in shallow water, and is back in the air within a few seasons of being fixed [9].

## Methodology

Nine sources were read in full.

## References

""" + "".join(f"[{n}] Paper {n}.\n" for n in range(1, 10))

SCHEMA = """
PRAGMA synchronous=OFF;
CREATE TABLE sessions (id, query, created_at);
CREATE TABLE brief (scope, questions, completeness_criteria);
CREATE TABLE searches (provider, query, search_mode, search_type, result_count, ingested_count);
CREATE TABLE sources (id, title, authors, year, doi, url, venue, type, provider,
                      content_file, is_read, quality, status);
CREATE TABLE findings (id, text, sources, question, question_id);
CREATE TABLE gaps (id, text, question, question_id, status);
CREATE TABLE evidence_units (id, source_id, status);
CREATE TABLE finding_evidence (finding_id, evidence_id);
INSERT INTO sessions VALUES ('s-1', 'What do kelp forests do?', '2026-02-01T10:00:00Z');
INSERT INTO gaps VALUES ('gap-1', 'No polar sediment cores', NULL, 'Q3', 'resolved');
"""


class Study:
    """Twelve sources, of which nine were read, for three questions. Each change returns the study."""

    def __init__(self, path):
        self.path = path
        journal = "# Journal\n\n" + "".join(f"## {title}\n\n{ENTRY}\n\n" for title in MILESTONES)
        self.write("report.md", REPORT).write("journal.md", journal).sql(SCHEMA).ask(*QUESTIONS)
        self.insert("searches", *((*query, 10, 10) for query in QUERIES))
        self.add_sources(range(1, 10), is_read=1).add_sources(range(10, 13))
        for n in range(1, 7):
            question, sources = (n - 1) // 2, json.dumps([f"src-{n}", f"src-{n + 3}"])
            self.insert("findings", (f"f-{n}", f"Result {n}.", sources, QUESTIONS[question], None))
        self.sql("""INSERT INTO evidence_units SELECT 'ev-' || id, 'src-1', 'active' FROM findings;
                    INSERT INTO finding_evidence SELECT id, 'ev-' || id FROM findings""")

    def connect(self):
        connection = sqlite3.connect(self.path / "state.db")
        connection.execute("PRAGMA synchronous=OFF")
        return closing(connection)

    def sql(self, script):
        with self.connect() as database:
            database.executescript(script)
        return self

    def insert(self, table, *rows):
        with self.connect() as database, database:
            database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
        return self

    def ask(self, *questions, scope="Kelp forests"):
        listed = [{"id": f"Q{n}", "text": text} for n, text in enumerate(questions, 1)]
        return self.sql("DELETE FROM brief").insert("brief", (scope, json.dumps(listed), "Two sources each."))

    def add_sources(self, numbers, status="downloaded", quality="ok", is_read=0):
        rows = []
        for n in numbers:
            key, fetched = f"src-{n}", status == "downloaded"
            about = (
                f"A long study of kelp at site {n}",
                '["Lee"]',
                2024,
                f"10.1000/kelp.{n}",
                f"https://kelp.test/{n}",
            )
            held = (f"sources/{key}.md" if fetched else None, is_read, quality if fetched else None, status)
            rows.append((key, *about, "Kelp Letters", "academic", ("openalex", "crossref", "core")[n % 3], *held))
            if fetched:
                self.write(f"sources/{key}.md", "Text.").write(f"sources/metadata/{key}.json", "{}")
            if is_read:
                self.write(f"notes/{key}.md", f"Notes on site {n}.")
        return self.insert("sources", *rows)

    def shrink(self):
        """To a small session."""
        self.sql("DELETE FROM sources WHERE NOT is_read")
        return self.remove(*(name for n in (10, 11, 12) for name in (f"sources/src-{n}.md", f"sources/*/src-{n}.json")))

    def write(self, name, content):
        samples.write(self.path, {name: content})
        return self

    def edit(self, old, new, name="report.md"):
        text = (self.path / name).read_text()
        assert old in text
        return self.write(name, text.replace(old, new))

    def remove(self, *patterns):
        for path in [path for pattern in patterns for path in self.path.glob(pattern)]:
            path.unlink()
        return self

    def evidence(self):
        return gather(DiskFolder(self.path))

    def report(self):
        return judge(self.evidence())

    def scores(self):
        return {key: score.value for key, score in self.report().scores.items()}

    def bugs(self):
        return {bug.key: bug for bug in self.evidence().bugs}


def spoiled(study):
    """With a fault under every criterion."""
    study.sql("""UPDATE searches SET query = 'kelp' WHERE rowid < 4; UPDATE searches SET provider = 'core';
                 UPDATE sources SET quality = 'mismatched' WHERE id IN ('src-11', 'src-12');
                 UPDATE findings SET sources = '[]' WHERE id IN ('f-1', 'f-3')""")
    return study.edit("[3].", "[33].").edit("## Gap mode", "## Lunch", "journal.md").remove("sources/src-10.md")
