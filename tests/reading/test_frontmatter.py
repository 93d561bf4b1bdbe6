import pytest

from evaluations.core.files import File, Folder
from evaluations.readers.skills.directory import read_skill
from tests.samples import skill_md

ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(20))


def skill(content, file="SKILL.md", folder="tidy"):
    directory = Folder(folder)
    directory.add([], File.of(file, content if isinstance(content, bytes) else content.encode()))
    return read_skill(directory)


def with_fields(fields):
    return skill_md().replace("\n---", f"\n{fields}\n---")


def test_clean():
    found = skill(with_fields("license: MIT\nmetadata:\n  version: 1.10").replace("\n", "\r\n"))
    assert (found.name, found.description, found.findings) == ("tidy", "Tidies tables.", [])
    assert found.frontmatter["metadata"] == {"version": "1.10"}


CASES = [
    ("", "error", "empty"),
    ("# Tidy\n", "error", "frontmatter_missing"),
    ("---\nname: tidy\n", "error", "frontmatter_unclosed"),
    (with_fields("license: see: the file"), "error", "frontmatter_invalid"),
    (with_fields('license: "\\U99999999"'), "error", "frontmatter_invalid"),
    (with_fields("a: " + "[" * 200), "error", "frontmatter_invalid"),
    (with_fields(ALIASES), "error", "frontmatter_invalid"),
    (skill_md(""), "error", "name_missing"),
    (skill_md("other"), "error", "name_mismatch"),
    (skill_md().replace("Tidies tables.", ""), "error", "description_missing"),
    (skill_md().replace("Tidies tables.", "[a, b]"), "error", "description_invalid"),
    (skill_md().replace("Tidies tables.", "x" * 1025), "error", "description_too_long"),
    (with_fields("compatibility: " + "x" * 501), "error", "compatibility_too_long"),
    (with_fields("metadata: text"), "error", "metadata_invalid"),
    (skill_md(body=""), "warning", "no_instructions"),
    (skill_md(body="a\0b"), "warning", "nul_byte"),
    (skill_md().encode("utf-16"), "warning", "encoding"),
    (with_fields("model: small\nargument-hint: [file]"), "note", "portability"),
    (with_fields("author: me"), "note", "unknown_field"),
    (with_fields("context: fork\nbackground: false\ndisallowed-tools: Bash"), "note", "portability"),
    (with_fields("argument-hint: [file] [format]"), "note", "portability"),
    (with_fields("allowed-tools: [Read, Grep]"), "note", "yaml_style"),
    (with_fields("description: Sorts rows."), "error", "repeated_key"),
    (with_fields("metadata:\n  by: me\n  by: you"), "error", "repeated_key"),
    ("\ufeff" + skill_md(), "warning", "byte_order_mark"),
    ("\n" + skill_md(), "error", "frontmatter_not_first"),
    (skill_md().replace("\n---", "\n..."), "error", "frontmatter_unclosed"),
    (skill_md().replace("Tidies tables.", "Tidies --- and sorts."), "warning", "frontmatter_cut"),
    (skill_md().replace("Tidies tables.", "Tidies table #2 and more."), "warning", "description_cut"),
    (skill_md().replace("Tidies tables.", "Tidies <table>."), "warning", "description_angle_brackets"),
]


@pytest.mark.parametrize(("content", "level", "code"), CASES, ids=[case[2] for case in CASES])
def test_findings(content, level, code):
    assert [(finding.level, finding.code) for finding in skill(content).findings] == [(level, code)]


@pytest.mark.parametrize(
    ("name", "codes"),
    [
        *((name, ["name_invalid"]) for name in ("Tidy", "a--b", "-a", "a_b")),
        ("a" * 65, ["name_too_long"]),
        ("a" * 64, []),
        ("007", []),
        *((name, []) for name in ("café", "整理", "уборка-2")),
        ("Éclair", ["name_invalid"]),
    ],
)
def test_names(name, codes):
    assert [finding.code for finding in skill(skill_md(name), folder=name).findings] == codes


def test_an_accent_matches_its_folder_however_the_disk_spells_it():
    assert skill(skill_md("caf\u00e9"), folder="cafe\u0301").findings == []


@pytest.mark.parametrize("text", ['"Tidies table #2."', "Tidies C# tables.", ">\n  Tidies table #2.", "Tidies.\n# Why"])
def test_a_hash_that_cuts_nothing(text):
    assert skill(skill_md().replace("Tidies tables.", text)).findings == []


def test_an_argument_hint_is_read_as_text_and_hides_no_other_fault():
    hinted = skill(with_fields("argument-hint: [file] [format]"), folder="other")
    assert hinted.frontmatter["argument-hint"] == "[file] [format]"
    assert [(finding.code, finding.line) for finding in hinted.findings] == [("name_mismatch", 2), ("portability", 4)]


@pytest.mark.parametrize(
    ("content", "sentence"),
    [
        (with_fields("model: small"), "validator refuses this; Claude Code does not."),
        (with_fields("license: see: the file"), "validator refuses this; Claude Code loads the skill, but"),
        (with_fields("metadata: text"), "Neither the Agent Skills validator nor Claude Code refuses"),
        (skill_md(body="Order a café crème.").encode("cp1252"), "read as Windows-1252"),
    ],
)
def test_a_finding_says_who_would_refuse_the_file(content, sentence):
    [finding] = skill(content).findings
    assert sentence in finding.message


def test_the_faults_of_the_corpus(cli, corpus):
    skills = cli("inspect", corpus / "faults/frontmatter", "--json").json["skills"]
    assert {entry["name"]: [finding["code"] for finding in entry["findings"]] for entry in skills} == {
        "angle": ["description_angle_brackets"],
        "café": [],
        "cut-at-hash": ["description_cut"],
        "mark": ["byte_order_mark"],
        "twice": ["repeated_key"],
    }


def test_a_file_name_in_another_case():
    assert [finding.code for finding in skill(skill_md(), file="skill.md").findings] == ["file_name_case"]


def test_broken_yaml_gives_its_line_and_keeps_the_name():
    found = skill(with_fields("license: see: the file").replace("name: tidy", 'name: "sort"'))
    assert (found.name, found.findings[0].line) == ("sort", 4)


def test_a_file_over_the_limit_is_still_listed(monkeypatch):
    monkeypatch.setenv("EVALSITE_MAX_REPORT_BYTES", "10")
    found = skill(skill_md())
    assert (found.name, found.findings[0].code, found.metrics["skill_word_count"]) == ("tidy", "unreadable", None)
