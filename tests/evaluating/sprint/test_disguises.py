"""Defects that a label, a strict field or a password could hide."""

import html
import json

import pytest

from tests.evaluating.sprint.app import page, pages
from tests.evaluating.sprint.helpers import BRIEF, trial


def test_a_button_that_only_mentions_a_contact_must_store_it():
    def app(request, form):
        return page(f"{'Done' * bool(form)}<form method=post><input name=Name><button>Add contact</button></form>")

    verdict = trial(app, 'Fill Name with "Ada Byron" and click "Add contact" → see "Done"', timeout=BRIEF)
    assert (verdict.failed, "write of criterion 1" in verdict.said) == (["functional"], True)


def test_strict_fields_do_not_shield_one_that_takes_markup():
    names = []

    def app(request, form):
        if form and not ("@" in form.get("Email", "") and form.get("Code", "").isupper()):
            return 400, page("<p class=error>Invalid</p>"), {}
        names.extend([form.get("Name", "")] if form else [])
        fields = "<input name=Name><input name=Email><input name=Code>"
        return page(f"<form method=post>{fields}<button>Add</button></form><p>{'<p>'.join(names)}")

    line = 'Fill Name with "Ada Byron", Email with "a@b.example" and Code with "AB" and click Add → see "Ada Byron"'
    verdict = trial(app, line, timeout=BRIEF)
    assert (verdict.failed, "markup in “Name”" in verdict.said) == (["resilience"], True)


TASKS = """<input id=task aria-label=Task><button onclick="localStorage.task = task.value; draw()">Add</button>
<ul id=list></ul><p id=said></p><script>
const draw = () => list.replaceChildren(...(localStorage.task ? [row()] : []));
function row() {
  const item = Object.assign(document.createElement("li"), {innerHTML: "<label><input type=checkbox></label>"});
  item.firstChild.append(localStorage.task);
  item.onchange = () => said.textContent = "%s";
  return item;
}
draw()</script>"""


@pytest.mark.parametrize(("said", "failed"), [("0 left", ["functional"]), ("1 selected", [])])
def test_ticking_off_a_record_must_last_but_picking_it_need_not(said, failed):
    criteria = ('Fill Task with "Buy milk" and click Add → see "Buy milk"', f'Check "Buy milk" → see "{said}"')
    verdict = trial(pages({"/": TASKS % said}), *criteria, timeout=BRIEF)
    assert (verdict.failed, "write of criterion 2" in verdict.said) == (failed, bool(failed))


def test_a_sign_in_is_tried_empty_and_never_with_a_wrong_password():
    sent = []

    def app(request, form):
        if not form:
            fields = "<input name=User><input name=Password type=password>"
            return page(f"<form method=post>{fields}<button>Sign in</button></form>")
        sent.append((form.get("User", ""), form["Password"]))
        return page(f"Hello {html.escape(form['User'])}") if form.get("User") else (500, page("Oops"), {})

    verdict = trial(app, 'Fill User with ada and Password with pw and click "Sign in" → see "Hello ada"', timeout=BRIEF)
    assert (verdict.failed, sent) == (["resilience"], [("ada", "pw"), ("", "pw")])


def test_a_session_token_that_the_page_repeats_is_masked(tmp_path):
    state, token = tmp_path / "state.json", "Zk93hQ71xPa0b"
    state.write_text(json.dumps({"cookies": [{"name": "sid", "value": token, "domain": "127.0.0.1", "path": "/"}]}))
    app = pages({"/": "Hello<script>console.error(document.cookie)</script>"})
    verdict = trial(app, 'see "Hello"', storage_states={"": state})
    assert token not in verdict.json and "sid=${SESSION_1}" in verdict.said
