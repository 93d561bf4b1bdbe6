"""Kinds of page other than the notes app."""

import html
import json

from tests.evaluating.sprint.app import page, pages, serving
from tests.evaluating.sprint.helpers import BRIEF, approved, judge, trial

WORDS = "Some words that fill a line. " * 4
SOUND = f"""<header style="position: sticky; top: 0; background: #fff">Shop</header>
<a href=#main style="position: absolute; left: -999px">Skip to the content</a>
<span style="position: absolute; width: 1px; height: 1px; overflow: hidden; clip: rect(0 0 0 0)">{WORDS}</span>
<h1 style="line-height: 0.9">A heading that is long enough to wrap on a phone</h1>
<details><summary>Menu</summary><p style="position: absolute; width: 900px">{WORDS}</p></details>
<nav style="position: fixed; right: 0; top: 0; transform: translateX(100%)">{WORDS}</nav><dialog>{WORDS}</dialog>
<div style="overflow-x: auto"><table style="width: 1500px"><tr><td>{WORDS}<td>{WORDS}</table></div>
<div style="height: 20px; overflow: hidden">{WORDS * 9}</div><p>{WORDS}</p>
<p style="position: relative"><label for=a style="position: absolute">Floating</label><input id=a></p>
<div style="position: fixed; top: 60px; background: #eee">A cookie notice</div>"""
FAULTY = {
    "/overlap": "<p>The first paragraph</p><p style='margin-top: -34px'>The second paragraph</p>",
    "/image": "Logo <img src=/absent.png alt=Logo>",
    "/styles": "<link rel=stylesheet href=/absent.css>Plain",
    "/dark": "<style>@media (prefers-color-scheme: dark) { body { background: #111 } }</style><p>Ink</p>",
    "/locale": "Hi<script>if (navigator.language == 'de-DE') document.write('lang'.repeat(99))</script>",
}


def test_what_is_hidden_sticky_or_scrollable_is_no_layout_fault():
    approved(trial(pages({"/": SOUND}), 'see "Shop" and not see "Sho p"', 'Click "Menu" → see "Some words"'))


def test_layout_faults_are_found_under_each_condition():
    visits = " and ".join(f"go to {path}" for path in FAULTY)
    verdict = trial(pages(FAULTY), f'{visits} → see "Hi"', more="- Conditions: dark, de-DE")
    said = [failure["description"] for failure in verdict.details["failures"] if failure["criterion"] == "visual"]
    faults = ["p and p overlap", "absent.png is broken", "absent.css is missing", "(dark", "(de-DE"]
    assert len(said) == len(faults) and all(fault in text for fault, text in zip(faults, said, strict=True)), said


class Profile:
    """Behind a sign-in. `forgets` names a field that it does not store."""

    def __init__(self, forgets=""):
        self.forgets, self.people = forgets, {}

    def __call__(self, request, form):
        who = request.headers.get("Cookie", "").removeprefix("who=")
        if request.path == "/in":
            return 303, "", {"Location": "/", "Set-Cookie": f"who={form['user']}"}
        if not who:
            fields = "<input name=user placeholder=User><input name=word type=password placeholder=Password>"
            return page(f"<form method=post action=/in>{fields}<button>Enter</button></form>")
        data = self.people.setdefault(who, {"name": "Old name", "age": "30", "plan": "Free"})
        if form and not form["age"].isdecimal():
            return 400, page("<p class=error>A number, please</p>"), {}
        data |= {key: value for key, value in form.items() if key != self.forgets}
        plans = "".join(f"<option{' selected' * (plan == data['plan'])}>{plan}" for plan in ("Free", "Team"))
        return page(
            f"<p>Hello {who}</p>{'<p>Updated</p>' * bool(form)}<form method=post>"
            f'<label>Name <input name=name value="{html.escape(data["name"])}"></label>'
            f"<label>Age <input name=age type=number value={data['age']}></label>"
            f"<label>Plan <select name=plan>{plans}</select></label><button>Update</button></form>"
        )


SIGN_IN = 'Fill "User" with $USER and "Password" with ${PASSWORD} and press Enter → see "Hello $USER"'
UPDATE = 'Fill Name with "New name" and Age with "41", select Team from Plan and click Update → see "Updated"'


def test_each_role_signs_in_once_and_its_secrets_stay_out(tmp_path):
    state = tmp_path / "state.json"
    state.write_text(json.dumps({"cookies": [{"name": "who", "value": "kept", "domain": "127.0.0.1", "path": "/"}]}))
    variables, profile = {"USER": "nobody", "EDITOR_USER": "ed-1234", "PASSWORD": "open sesame"}, Profile()
    criteria = (f"As editor: {SIGN_IN}", f"As editor: {UPDATE}", 'As viewer: see "Hello kept"')
    with serving(profile) as site:
        options = {"variables": variables, "storage_states": {"viewer": state}}
        verdict = approved(judge(site.url, *criteria, more="- Roles: editor, viewer", **options))
    assert [form for _, path, form in site.log if path == "/in"] == [{"user": "ed-1234", "word": "open sesame"}]
    assert "abc" in [form.get("age") for _, _, form in site.log]
    assert profile.people["ed-1234"] == {"name": "New name", "age": "41", "plan": "Team"}
    assert {step["role"] for step in verdict.details["steps"]} == {"editor", "viewer"}
    assert "ed-1234" not in verdict.json and "sesame" not in verdict.json


def test_an_update_that_drops_one_field_is_rejected():
    verdict = trial(
        Profile(forgets="plan"), SIGN_IN, UPDATE, variables={"USER": "ed-1", "PASSWORD": "pw"}, timeout=BRIEF
    )
    assert (verdict.failed, "“Plan” has its old value" in verdict.said) == (["functional"], True)


def test_screenshots_do_not_depend_on_a_secret():
    def shots(secret):
        body = f"<p>Keys</p><p>Yours is {secret}</p><input value={secret}>"
        verdict = trial(pages({"/": body}), 'see "Keys"', variables={"KEY": secret})
        return [verdict.files[path].read() for path in verdict.details["screenshots"]]

    assert shots("first-secret") == shots("other-secret") != []


def test_variables_never_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("GREETING", "Hello")
    assert "No value was given" in trial(pages({"/": "Hello"}), 'see "${GREETING}"').said


def test_a_receipt_page_and_a_field_that_checks_itself_are_no_lost_writes():
    titles = []
    check = "fetch('/check', {method: 'POST'})"

    def app(request, form):
        if form:
            titles.append(html.escape(form["t"]))
            return page(f"<p>We have {titles[-1]}</p><a href=/all>All notes</a>")
        field = f'<input name=t aria-label=Title oninput="{check}">'
        return page("<p>".join(titles) if request.path == "/all" else f"<form method=post>{field}<button>Add</button>")

    criteria = ('Fill Title with Buy milk and click Add → see "Buy milk"', 'Click "All notes" → see "Buy milk"')
    assert approved(trial(app, *criteria, timeout=BRIEF)).outcomes("Persistence") == ["passed"]


def test_a_delete_confirmed_in_a_dialog_but_never_sent_is_rejected():
    body = """<h1>Notes</h1><li id=row>Buy milk <button onclick="ask.showModal()">Remove</button></li>
        <dialog id=ask><button onclick="row.remove(); ask.close()">Yes</button></dialog>"""
    verdict = trial(pages({"/": body}), 'Click Remove and click Yes → not see "Buy milk"', timeout=BRIEF)
    assert (verdict.failed, "“Buy milk” is back" in verdict.said) == (["functional"], True)
