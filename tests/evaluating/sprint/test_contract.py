import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluations.core.errors import Refusal
from evaluations.core.files import File
from evaluations.evaluators.sprint import GRAMMAR, read_contract
from evaluations.evaluators.sprint.contract.grammar import parse
from evaluations.evaluators.sprint.masking import Mask
from tests.evaluating.sprint.helpers import ADD, contract

PLAIN = f"""SPRINT CONTRACT for US014:
- Story: Add a note
- Technical approach: a form: it posts
- Testable acceptance criteria:
  - [ ] {ADD[0]}
  - [ ] {ADD[1]}
- Edge cases covered: empty title, markup
- Server: npm run dev → http://localhost:3000
"""
MARKDOWN = f"""Here is the contract.

```markdown
## **Sprint Contract for US014**
**Story:** Add a note
**Owner:** nobody

### Acceptance criteria
1. [x] {ADD[0]}
2. Fill "Title" with "Buy milk" and click "Save"
   → see "Buy milk"

### Edge cases
* empty title
* markup

**Server**:
- URL: <http://localhost:3000>
- Start command: `npm run dev`
```
Tell me if anything is missing.
"""
FLAT = PLAIN.replace("  - [ ]", "- [ ]").replace(" and click", "\n  and click")


def read(text, encoding="utf-8"):
    return read_contract(File.of("contract.md", text.encode(encoding)))


@pytest.mark.parametrize("text", [PLAIN, MARKDOWN, FLAT, "".join(f"> {line}\r\n" for line in PLAIN.splitlines())])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_layout_and_encoding_change_nothing(text, encoding):
    found = read(text, encoding)
    assert (found.story, found.title, found.criteria) == ("US014", "Add a note", ADD)
    assert (found.server, found.start_command) == ("http://localhost:3000", "npm run dev")
    assert found.edge_cases == ("empty title", "markup")


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("http://localhost:3000", ""),
        ("http://localhost:3000 (already running)", ""),
        ("localhost:3000 — start with `pnpm dev`", "pnpm dev"),
        ("http://localhost:3000 (npm run dev)", "npm run dev"),
        ("http://localhost:3000 + cd web && npm start", "cd web && npm start"),
        ("npm run dev on port 3000", "npm run dev"),
        ("python manage.py runserver 3000, then open http://localhost:3000.", "python manage.py runserver 3000"),
        ("./manage.py runserver 127.0.0.1:3000 -> http://localhost:3000", "./manage.py runserver 127.0.0.1:3000"),
    ],
)
def test_the_server_line(line, command):
    found = contract(*ADD, more=f"- Server: {line}")
    assert (found.server, found.start_command) == ("http://localhost:3000", command)


def test_optional_fields():
    more = "- Roles: admin, viewer\n- Conditions: dark, print, de-DE\n- Locale: fr\n- Known errors: none\n"
    found = contract(*ADD, more=more + "- Store query: `SELECT a, b FROM notes`")
    assert (found.roles, found.known_errors) == (("admin", "viewer"), ())
    assert [condition.name for condition in found.conditions] == ["dark", "print", "de-DE", "fr"]
    assert found.store_queries == ("SELECT a, b FROM notes",)


def test_no_criterion_is_lost_to_a_subheading_or_a_colon():
    text = PLAIN.replace(f"  - [ ] {ADD[1]}", '  - URL: /notes\n#### Saving\n- [ ] see "Saved"')
    text += "## Definition of done\n- [ ] The tests pass"
    assert read(text).criteria == (ADD[0], "URL: /notes", 'see "Saved"')


def test_a_story_without_an_id_goes_by_its_title():
    assert read(PLAIN.replace(" for US014", "")).story == "Add a note"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# Notes\nSome prose.", "not a sprint contract"),
        ("SPRINT CONTRACT for US1:\n- Story: Nothing", "no criteria"),
        (PLAIN + PLAIN.replace("US014", "US015"), "US014, US015"),
    ],
)
def test_what_is_no_single_contract_is_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        read(text)


def outline(line):
    steps = parse(line)
    return steps and "; ".join(
        "|".join(filter(None, ("not " * s.negated + s.kind, s.target, s.value, s.role, s.scope))) for s in steps
    )


@pytest.mark.parametrize(
    ("line", "steps"),
    [
        ("Navigate to /notes -> expect Notes", "goto|/notes; see|Notes"),
        ("Go to `/a?b=1` then see “Salt and pepper → more”.", "goto|/a?b=1; see|Salt and pepper → more"),
        ("Fill Title with Buy milk + click Save → see Buy milk", "fill|Title|Buy milk; click|Save; see|Buy milk"),
        ("Type 'Ann's list' into the Name field and press Enter", "fill|Name|Ann's list|field; press|Enter"),
        ('Fill "A" with "1" and "B" with "" → submit → "Done" appears', "fill|A|1; fill|B; submit; see|Done"),
        ("Fill form → submit → see Terms and Conditions", "autofill; submit; see|Terms and Conditions"),
        ('Click the **Delete** button next to "Milk" → do not see "Milk"', "click|Delete|button|Milk; not see|Milk"),
        ('Click "Edit" in the row for "Milk"', "click|Edit|Milk"),
        ('select "High" from "Priority", check "Done"', "select|Priority|High; check|Done"),
        ('Reload → still see "A" and "B" in the list', "reload; see|A; see|B"),
        ('see "A" and not "B"', "see|A; not see|B"),
        ('check that "Milk" is no longer visible', "not see|Milk"),
        ('Click Save → redirected to /notes and URL contains "id="', "click|Save; url|/notes; url_part|id="),
        ('expect "Save" to be disabled', "state|Save|disabled"),
        ('Click "Save" → success message "Saved"', "click|Save; see|Saved"),
        ("Submit the empty form → see a validation error", "submit; complaint"),
        ('Fill Email with a@b.example → see "Hi" after a reload', "fill|Email|a@b.example; reload; see|Hi"),
        ('expect "Error" not to be visible', "not see|Error"),
        ('Click "About" → navigates to /about and URL matches /about ✅', "click|About; url|/about; url|/about"),
        ("URL does not contain /profile", "url_without|/profile"),
        ('Refresh page → "A" persists and "B" is no longer in the list', "reload; see|A; not see|B"),
        ("Submit the form with an empty title", "fill|title; submit"),
        ('Click "Save" without filling anything', "click|Save"),
        ('Click "Up" twice → see "2"', "click|Up; click|Up; see|2"),
        ("see list of notes", None),
        ("The page feels fast", None),
        ("Check the layout looks right", None),
        ('Click "Save" → the list is sorted', None),
        ('see "Saved" in green', None),
        ('see "A" above "B"', None),
        ('Click "Save" and it works', None),
        ("Fill Email with a valid address", None),
    ],
)
def test_steps(line, steps):
    assert outline(line) == steps


def test_the_grammar_that_a_model_is_given_is_understood():
    examples = [line.partition("(")[0] for line in GRAMMAR.splitlines() if line.startswith("  ")]
    assert [step for line in examples for step in line.split("|") if not parse(step)] == []


@given(st.lists(st.sampled_from([*PLAIN.split(" "), '"', "'", "in", "the", "not", "\n", ",", "()"])).map(" ".join))
def test_any_text_is_read_or_refused(text):
    try:
        assert all(parse(line) != [] for line in (*read(PLAIN + text).criteria, text))
    except Refusal as refusal:
        assert str(refusal)


@pytest.mark.parametrize("form", ["p&ss wörd", "p%26ss+w%C3%B6rd", "p&ss%20w%c3%b6rd", "p&amp;ss w\\u00f6rd"])
def test_a_value_is_masked_however_it_is_encoded(form):
    mask = Mask({"PASSWORD": "p&ss wörd", "USER": "user"})
    assert mask(mask(f"/in?user={form}!")) == "/in?${USER}=${PASSWORD}!"


@pytest.mark.parametrize(
    "label",
    [
        "### Success criteria",
        "## Definition of done",
        "**Definition of Done (DoD):**",
        "- Exit criteria:",
        "Done when:",
        "## ✅ What done looks like",
    ],
)
@pytest.mark.parametrize("bullet", ["- [ ]", "-", "1."])
def test_other_names_for_the_list_of_criteria(label, bullet):
    text = f"# Sprint Contract: notes\n\n{label}\n  {bullet} It feels fast\n  {bullet} {ADD[0]}\n"
    assert (read(text).story, read(text).criteria) == ("notes", ("It feels fast", ADD[0]))


def test_beside_acceptance_criteria_a_definition_of_done_adds_only_its_steps():
    parsed = read(PLAIN + '## Definition of done\n- [ ] The tests pass\n- [ ] Reload → see "Buy milk"\n')
    assert (parsed.criteria, parsed.left_out) == ((*ADD, 'Reload → see "Buy milk"'), ("The tests pass",))


@pytest.mark.parametrize(
    ("heading", "story"),
    [
        ("## Sprint 7: Note list", "Sprint 7: Note list"),
        ("Sprint 7: Note list", "Sprint 7: Note list"),
        ("# Notes\n## Sprint 7 (US014)", "US014"),
        ("# Note list", "Note list"),
    ],
)
def test_a_heading_names_the_story(heading, story):
    assert read(f"{heading}\n\n### Success criteria\n- [ ] {ADD[0]}\n").story == story


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (f"## Success criteria\n- {ADD[0]}", "names no story"),
        (f"## Sprint 1\n### Done when\n- {ADD[0]}\n## Sprint 2\n### Done when\n- {ADD[1]}", "Sprint 1, Sprint 2"),
        ("# Shopping\n- [ ] Milk", "not a sprint contract"),
    ],
)
def test_headings_that_name_no_single_story_are_refused(text, cause):
    with pytest.raises(Refusal, match=cause):
        read(text)


@pytest.mark.parametrize(
    "steps",
    [
        '    How to verify:\n    1. Open /notes\n    2. see\n       "Notes"',
        '    - Open /notes\n    - see "Notes"',
        '    - Steps: Open /notes\n      - see "Notes"',
    ],
)
def test_steps_listed_under_a_criterion_belong_to_it(steps):
    parsed = contract(f"The list\n      opens\n{steps}", ADD[1], more="- Server: http://localhost:3000")
    assert parsed.criteria == ('The list opens\nOpen /notes\nsee "Notes"', ADD[1])
    assert parsed.server == "http://localhost:3000"


def test_a_list_under_steps_holds_further_criteria():
    assert contract(f"{ADD[0]}\n    - {ADD[1]}").criteria == ADD


def test_steps_on_the_line_of_the_edge_cases_are_no_criterion():
    parsed = contract(*ADD, more='- Edge cases covered: submit → see "Required"')
    assert (parsed.criteria, parsed.edge_cases) == (ADD, ('submit → see "Required"',))


def test_comments_are_not_content_unless_quoted():
    typed = 'Fill "Title" with "<!-- x -->" → see "x"'
    text = "<!-- SPRINT CONTRACT for US001: -->\n" + PLAIN.replace(ADD[1], f"{typed} <!-- flaky -->")
    parsed = read(text.replace("- Edge", '<!--\n  - [ ] see "Old"\n- Server: http://localhost:1\n-->\n- Edge'))
    assert (parsed.story, parsed.criteria, parsed.server) == ("US014", (ADD[0], typed), "http://localhost:3000")


@pytest.mark.parametrize("dot", ["●", "⏺"])
@pytest.mark.parametrize("text", [PLAIN, MARKDOWN, f"Sprint 7: Notes\n\nSuccess criteria\n- {ADD[0]}\n- {ADD[1]}\n"])
def test_a_contract_copied_from_a_terminal(text, dot):
    copied = read(f"{dot} " + text.replace("\n", "\n  "))
    assert (copied.story, copied.criteria, copied.server) == (read(text).story, ADD, read(text).server)


def test_a_contract_that_is_not_unicode_names_the_encoding_assumed():
    assert "Windows-1252" in read(PLAIN.replace("→", "->").replace("milk", "café"), "cp1252").encoding_note


def criteria_in(table, label="## Acceptance criteria\n"):
    text = f"SPRINT CONTRACT for US014:\n{label}\n{table}\n\nServer: http://localhost:3000\n"
    parsed = read_contract(File.of("contract.md", text.encode()))
    assert parsed.server == "http://localhost:3000"
    return parsed.criteria


@pytest.mark.parametrize("label", ["## Acceptance criteria\n", "- Definition of done:"])
@pytest.mark.parametrize(
    "table",
    [
        '| # | Criterion |\n|---|---|\n| 1 | Go to /a → see "A" |\n| 2 | Go to /b → see "B" |',
        'ID | What must hold | Status\n:-- | --- | ---\nAC1 | Go to /a → see "A" | no\nAC2 | Go to /b → see "B" | no',
        '  | Action | Expected result |\n  |-|-|\n  | Go to /a | see "A" |\n  | Go to /b | see "B" |',
    ],
    ids=range(3),
)
def test_each_row_of_a_table_is_a_criterion(table, label):
    assert criteria_in(table, label) == ('Go to /a → see "A"', 'Go to /b → see "B"')


def test_a_table_may_give_each_criterion_its_steps():
    table = '| Criterion | How to test |\n|--|--|\n| Lists notes | Go to /a → see "A" |\n| Is quick | |'
    assert criteria_in(table) == ('Lists notes\nGo to /a → see "A"', "Is quick")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("| Area | Thing |\n|--|--|\n| a | b |", "unclear which to test"),
        ("| Criterion |\n|--|\n| a | b |", "more cells"),
        ("| 1 | a |\n| 2 | b |", "no whole table"),
    ],
)
def test_a_table_of_criteria_that_cannot_be_read_is_refused(table, cause):
    with pytest.raises(Refusal, match=cause):
        criteria_in(table)
