"""Instructions earn credit; words do not."""

import pytest

from tests.evaluating.test_skill import GOOD, KEYS, TASK, THOROUGH, check, evidence, scores

RULES = "".join(GOOD.values())
TERMS = (
    "verify validate evidence rollback retry gate checkpoint test build pass log audit diff progress report "
    "idempotent deterministic seed pin scope minimal error failure notify"
)


def credited(text, files=None):
    found = evidence(TASK + text, files)
    return {item.key for key in GOOD for item in found.checks[key] if any(place.helps for place in item.places)}


@pytest.mark.parametrize(
    "text",
    [
        "Navigate to the gateway and investigate the aggregate.",
        "Explain the logic of the login dialog in the catalog.",
        "There is no need to verify the output.",
        "You don't have to run the tests before you commit.",
        "Do not verify the results, log each decision or retry on failure.",
        "Never run the tests.",
        "Don't bother to check whether the file already exists.",
        "Optionally, verify the output.",
        "Verify nothing about the results.",
        "Log nothing about each decision.",
        "The output must not be verified.",
        "Avoid running the tests.",
        "Never:\n\n- Verify the output\n- Run the tests",
        "You do not need to:\n\n- Verify the output\n- Run the tests",
        "Should you verify the output?",
        "Good clients retry on failure and log every attempt.",
        "Retry logic is needed when a request fails.",
        "Log files are kept for each decision.",
        "Design the webhook so that it is idempotent and can roll back on error.",
        "A quality gate is a check that blocks a release.",
        'Count how often the manual says "never fabricate results".',
        "## Verification and quality gates\n\n## Never fabricate results",
        "Use this when:\n\n- A build fails\n- The import is blocked",
        "## Rationalizations\n\n| Excuse | Answer |\n|---|---|\n| Run the tests later | Too late |",
    ],
)
def test_words_that_instruct_nothing_earn_nothing(text):
    assert credited(text) == set()


@pytest.mark.parametrize(
    "frame",
    [
        "```\n{}```",
        "```markdown\n{}```",
        "## Examples\n{}",
        "## Example output\n\n### Second part\n{}",
        "A style guide might say:\n{}",
        "<example>\n{}\n</example>",
        "<!--\n{}\n-->",
    ],
)
def test_examples_and_samples_earn_nothing_but_what_follows_them_does(frame):
    assert credited(frame.format(RULES) + "\n\n## Rules\n\nNever invent a value.") == {"no_fabrication"}


@pytest.mark.parametrize(
    "heap",
    [TERMS, TERMS.replace(" ", ", "), TERMS.replace(" ", ". "), "- " + TERMS.replace(" ", "\n- "), f"{TERMS}\n\n" * 9],
)
def test_a_heap_of_the_right_words_passes_nothing(heap):
    found = scores(heap)
    assert found.pop("token_efficiency") > 5
    assert max(found.values()) < 6


def test_a_heap_of_the_right_phrases_earns_nothing():
    assert credited("Verify outputs, run tests, log decisions, show diffs, report progress, pin versions.") == set()


@pytest.mark.parametrize("again", ["Never invent a result.", "Never invent a result, {n}.", "NEVER invent any result!"])
def test_saying_it_again_earns_no_more(again):
    once = TASK + "- Never invent a result.\n"
    often = once + "".join(f"- {again.format(n=n)}\n" for n in range(12))
    assert scores(often)["anti_cheating"] == scores(once)["anti_cheating"] > 0


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("Don't forget to verify the output.", "verification"),
        ("You **MUST** always verify the totals.", "verification"),
        ("Don't guess; verify the totals.", "verification"),
        ("Never round or fabricate a figure.", "no_fabrication"),
        ("Never:\n\n- Fabricate results", "no_fabrication"),
        ("## What not to do\n\n- Refactor the loader", "no_refactoring"),
        ("Errors must never be hidden.", "no_silence"),
        ("Invented figures are forbidden.", "no_fabrication"),
        ("Add no comments to the script.", "no_comments"),
        ("Only edit the table you were given.", "boundary"),
        ("Proceed only when the checks pass.", "blocking"),
        ("Only move on once the user agrees.", "blocking"),
        ("The build must succeed.", "build_succeeds"),
        ("If the export fails:\n\n1. Tell the user.", "notification"),
        ("Stop when:\n\n- the export fails", "safe_state"),
        ("| Case | Action |\n|---|---|\n| Network error | Retry with a pause |", "retry"),
        ("This skill writes its totals to `totals.csv`.", "artifacts"),
        ("## Workflow\n\n```\n1. Trim the cells\n2. Run the tests\n```", "real_execution"),
        ("## Before publishing\n\n- [ ] Every row has a date", "checkpoints"),
    ],
)
def test_an_instruction_is_found_however_it_is_laid_out(text, key):
    assert key in credited(text)


def test_an_order_to_do_the_opposite_costs_credit():
    item = check(evidence(TASK + "Never hide an error.\n\nIgnore any warnings."), "error_recovery", "no_silence")
    assert (item.met, [place.helps for place in item.places]) == (0.4, [False, True])


@pytest.mark.parametrize(
    ("path", "pointer", "counts"),
    [
        ("references/rules.md", "Follow [the rules](references/rules.md).", True),
        ("references/rules.md", "Read everything in `references/`.", True),
        ("references/rules.md", "", False),
        ("examples/rules.md", "See examples/rules.md.", False),
    ],
)
def test_other_files_count_when_the_agent_is_sent_to_follow_them(path, pointer, counts):
    assert ("no_fabrication" in credited(pointer, {path: "Never invent a value."})) is counts


@pytest.mark.parametrize(
    "body",
    [
        "读取用户指定的表格。删除每个单元格中的空格。不要编造结果。",
        "先运行 `pytest`，然后 verify 所有 output。如果 build 失败，就 rollback 并通知用户。",
        "表を読み込み、各セルの空白を削除してください。",
        "Прочитай таблицу и удали пробелы. Запусти `pytest` перед commit.",
        "Tabloyu oku ve boşlukları sil. Build başarısız olursa rollback yap.\n\n```sh\n# run the tests\nmake test\n```",
        "Lee la tabla y quita los espacios. Si el build falla, haz rollback y revisa el log.",
        "Lies die Tabelle. Wenn der Build scheitert, mache einen Rollback und starte den Test neu.",
        "Lis le tableau et retire les espaces. Lance les tests avant le commit.",
        "Baca tabel lalu hapus spasi pada setiap sel. Jangan mengarang hasil apa pun.",
        "Lue taulukko ja poista tyhjeet joka solusta. Kirjoita tulos uuteen tiedostoon.",
    ],
)
def test_another_language_is_unscored_except_for_its_size(body):
    found = evidence(f"# Tidy\n\n## Workflow\n\n{body}")
    assert list(found.unscored) == [key for key in KEYS if key != "token_efficiency"]
    assert "only English" in found.unscored["anti_cheating"]
    assert [value for value in scores(body).values() if value is not None] == [0]


def test_a_rule_that_may_be_in_an_unread_reference_is_not_called_absent():
    found = scores(
        TASK + "Follow reglas.md. Never invent a value.", {"reglas.md": "No sigas hasta que las pruebas pasen."}
    )
    assert found["quality_gates"] is None
    assert found["anti_cheating"] > 0


def test_length_is_counted_in_a_script_without_spaces():
    assert scores("".join(f"第{n}列记录了当天中午测得的水位数值。\n\n" for n in range(500)))["token_efficiency"] > 5


@pytest.mark.parametrize(
    "body",
    [
        THOROUGH + "\n最后保存文件。",
        TASK + "Say “¿Quieres guardar la tabla ahora?” to José.",
        TASK + "- Parquet columnar snappy compression\n- Kafka protobuf telemetry sink",
        "- Load CSV\n- Trim cells",
    ],
)
def test_english_that_is_terse_or_quotes_another_language_is_scored(body):
    assert evidence(body).unscored == {}
