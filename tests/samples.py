"""Small inputs, written for these tests. Each function's defaults give a clean one."""

import io
import json
import sqlite3
import tarfile
import zipfile
from contextlib import closing

DIMENSIONS = ("Search Strategy", "Source Quality", "Coverage", "Report Quality", "Process Efficiency", "Infrastructure")
WEIGHTS = (0.2, 0.2, 0.25, 0.2, 0.1, 0.05)
SKILL_CRITERIA = (
    *("Direct and Clear", "Token Efficiency", "Anti-Cheating", "Quality Gates", "Determinism"),
    *("Scope Discipline", "Error Recovery", "Observability", "Idempotency"),
)
PNG = bytes.fromhex(
    "89504e470d0a1a0a0000000d49484452000000010000000108060000001f15c489"
    "0000000d49444154789c6360f8cfc0f01f0005000201a5f645400000000049454e44ae426082"
)
REPORT = "# Kelp\n\n## Findings\n\nKelp grows fast [1][2].\n\n## References\n\n[1] One.\n[2] Two.\n"
JOURNAL = "# Journal\n\n## Brief set\n\nThree questions on growth. Start with the two reviews, then widen.\n"


def reflection(scores=(8, 7, 6, 8, 9, 4), weights=WEIGHTS, name="kelp", **more):
    """With the default scores the overall is 7.2, Good."""
    dimensions = [
        {"name": label, "weight": weight, "score": score, "justification": f"Evidence on {label.lower()}."}
        for label, weight, score in zip(DIMENSIONS, weights, scores, strict=True)
    ]
    return json.dumps(
        {"session": {"directory": f"/research/{name}", "domain": "Ecology"}, "dimensions": dimensions, **more}, indent=2
    )


def skill_report(name="tidy", scores=(8, 2, 7, 7, 6, 8, 6, 7, 9), date="2026-02-03", path=None):
    """With the default scores the overall is 7.3, PASS."""
    rows = "".join(
        f"| {label} | {score}/10 | | Step 2. |\n" for label, score in zip(SKILL_CRITERIA, scores, strict=True)
    )
    head = f"# Skill Evaluation: {name}\nDate: {date}\nPath: {path or f'/x/skills/{name}'}\n\n"
    return f"{head}| Criteria | Score | Result | Summary |\n|---|---|---|---|\n{rows}"


def result_report(scores=(9, 8, 8, 9, 8, 8), **more):
    keys = ("accuracy", "completeness", "robustness", "relevance", "methodology", "critical_reflection")
    head = {"verdict": "ACCEPT_AND_PROCEED", "source_reliability": "RELIABLE"}
    return json.dumps({**head, "dimension_scores": dict(zip(keys, scores, strict=True)), **more}, indent=2)


def critic_report(scores=(6, 5, 6, 5, 5), weakness="No test for the empty list"):
    """With the default scores the overall is 5.5, REJECT."""
    labels = ("Correctness", "Readability", "Security", "Performance", "Testability")
    rows = "".join(f"| {label} | {score}/10 | Seen at line 3 |\n" for label, score in zip(labels, scores, strict=True))
    return (
        f"OUTPUT CRITIC\nType: Code\nDecision: REJECT\n\n| Criterion | Score | Note |\n|---|---|---|\n{rows}\n"
        f"## Strengths\n- Short functions\n\n## Weaknesses\n- {weakness}\n\n## Improvement Suggestions\n1. Add one\n"
    )


def re_evaluation(previous=5.5, new=8.4):
    return (
        f"RE-EVALUATION\nPrevious score: {previous}/10\nNew score: {new}/10\nImproved: Testability\nStill open: none\n"
    )


def sprint_verdict(band="APPROVED", story="S-1", **more):
    body = {"screenshots": ["shots/one.png"]}
    if band == "REJECTED":
        body = {"failures": [{"criterion": "visual", "description": "The menu covers the form."}], "iteration": 1}
    return f"EVALUATOR_{band}: {json.dumps({'story': story, **body, **more}, indent=2)}\n"


def skill_md(name="tidy", body="Read the table, then write a tidy copy."):
    return f"---\nname: {name}\ndescription: Tidies tables.\n---\n\n{body}\n"


def write(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def session(directory, key="s-1", at="2026-02-01T10:00:00Z", sources=3, graded=None):
    """A session whose first two sources are downloaded. `graded` is its reflection; False for none."""
    files = {"report.md": REPORT, "journal.md": JOURNAL, "notes/src-1.md": "Notes."}
    files |= {f"sources/src-{n}.md": "Text." for n in (1, 2)}
    files |= {f"sources/metadata/src-{n}.json": "{}" for n in range(1, sources + 1)}
    if graded is not False:
        files["reflection.json"] = graded or reflection(name=directory.name)
    write(directory, files)
    (directory / "state.db").unlink(missing_ok=True)
    with closing(sqlite3.connect(directory / "state.db")) as database, database:
        database.executescript("""
            PRAGMA synchronous=OFF;
            CREATE TABLE sessions (id, query, created_at);
            CREATE TABLE searches (provider, query, result_count, ingested_count);
            CREATE TABLE sources (id, status, content_file, is_read);
            CREATE TABLE findings (id, text, sources, question);
            CREATE TABLE gaps (id, status);
            INSERT INTO searches VALUES ('openalex', 'kelp growth', 40, 3);
            INSERT INTO findings VALUES ('f-1', 'It grows.', '["src-1"]', 'How fast?');
        """)
        database.execute("INSERT INTO sessions VALUES (?, 'How fast does kelp grow?', ?)", (key, at))
        for n in range(1, sources + 1):
            state = ("downloaded", f"sources/src-{n}.md") if n < 3 else ("pending", None)
            database.execute("INSERT INTO sources VALUES (?, ?, ?, ?)", (f"src-{n}", *state, n == 1))
    return directory


def files_of(directory, prefix=""):
    paths = sorted(path for path in directory.rglob("*") if path.is_file())
    return {prefix + path.relative_to(directory).as_posix(): path.read_bytes() for path in paths}


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            data = content if isinstance(content, bytes) else content.encode()
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()
