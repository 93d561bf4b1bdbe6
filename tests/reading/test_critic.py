import re
from decimal import Decimal

import pytest

from tests.reading.reports import CRITIC, CRITIC_TOP, RE_EVALUATION, changed, codes, grade, outcomes, read, values

HEAD = CRITIC[CRITIC.index("Type") : CRITIC.index("## Criterion")]


def test_clean():
    report = read(CRITIC)
    assert (report.variant, values(report), report.overall) == ("code", [8, 7, 8, 6, 6], Decimal("7.2"))
    assert (report.details["weaknesses"], codes(report)) == (["The cafe list is read twice"], [])
    assert [item.title for item in report.recommendations] == ["Read it once"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("OUTPUT CRITIC", "# Output Critic — first pass"),
        ("OUTPUT CRITIC", "=== **OUTPUT CRITIC** ===\n━━━━━━━━"),
        (HEAD, "**Type:** Code | **Decision:** CONDITIONAL | **Score:** 7.2/10\n\n"),
        (HEAD, "\n| | |\n|--|--|\n| Type | Code |\n| Decision | CONDITIONAL |\n| Score | 7.2/10 |\n\n"),
        (f"OUTPUT CRITIC\n{HEAD}", f"```\nOUTPUT CRITIC\n{HEAD}```\n"),
        ("CONDITIONAL", "Accept with conditions"),
        ("CONDITIONAL", "⚠️ Conditionally accepted"),
        ("| Security | 8/10 |", "| <b>Security</b> | \x1b[32m8/10\x1b[0m |"),
        ("Read it once\n", "Read it once\n\n**Summary**\n\n- Decent work\n"),
        ("Read it once\n", "Read it once\n\nThings that I did not look at:\n\n- The docs\n"),
        ("## Weaknesses", "**Key weaknesses:**"),
        ("## Improvement Suggestions", "### 💡 Suggested Improvements"),
        ("## Improvement Suggestions\n1.", "**Suggestions**\n### 1."),
    ],
)
def test_loose(old, new):
    assert read(changed(CRITIC, old, new)) == read(CRITIC)


def test_a_row_that_lost_a_pipe():
    assert values(read(changed(CRITIC, "Security | 8/10 | Input is escaped", "Security 8/10"))) == [8, 7, 8, 6, 6]


@pytest.mark.parametrize(("said", "kept"), [("No major weaknesses found.", False), ("No risks identified", True)])
def test_a_lack_may_be_the_weakness(said, kept):
    assert ("weaknesses" in read(f"{CRITIC_TOP}## Weaknesses\n- {said}\n").details) == kept


def test_a_re_evaluation_as_a_list():
    assert read(RE_EVALUATION.strip().replace("\n", "\n- ")) == read(RE_EVALUATION)


def test_the_criteria_decide_the_type():
    assert read(changed(CRITIC, ": Code", ": Report generator")).variant == "code"


def test_a_decision_at_the_end_is_no_suggestion():
    text = changed(CRITIC, "Decision : CONDITIONAL\n", "") + "\n**Decision:** CONDITIONAL\n"
    assert read(text) == read(CRITIC)


def test_two_overalls_that_differ_give_a_warning():
    assert "differs" in read(CRITIC_TOP.rstrip() + "\n| **Overall** | 6/10 | |\n").warnings[0]


def test_a_re_evaluation_stands_on_its_new_score():
    first, again = outcomes(f"{CRITIC}\n{RE_EVALUATION}")
    assert first == read(CRITIC)
    assert (again.scores, again.previous_overall, again.details) == ({}, 5.5, {"improved": "Testability"})
    assert (grade(again).overall, grade(again).band, grade(again).partial) == (8.4, "ACCEPT", False)


@pytest.mark.parametrize(
    "title", ["## Re-evaluation #2", "OUTPUT CRITIC — RE-EVALUATION", "**Reevaluation (round 2)**"]
)
def test_re_evaluation_titles(title):
    assert read(changed(RE_EVALUATION, "RE-EVALUATION", title)) == read(RE_EVALUATION)


def test_a_band_beside_the_new_score_is_audited():
    assert codes(read(changed(RE_EVALUATION, "8.4/10", "7.4/10 → ACCEPT"))) == ["band_mismatch"]


def test_a_re_evaluation_may_be_a_full_report():
    assert read(changed(CRITIC, "OUTPUT CRITIC", "RE-EVALUATION")) == read(CRITIC)


@pytest.mark.parametrize(
    "said",
    [
        "Hardcoded API key at line 12",
        "The `DB_PASSWORD` is hard-coded",
        "API key on line 4 is still hardcoded and should be moved",
        "It hard-codes the admin password",
        "No input validation, hardcoded AWS credentials",
        "No tests and a hardcoded token",
        "Not injectable, but a hardcoded secret remains",
        "The hardcoded password has not been removed",
        "Hardcoded `STRIPE_SECRET_KEY`, fixed timeout",
        "I looked for hard-coded secrets and found one in config.py",
        "Checked for hardcoded credentials and found two",
        "I searched for hard-coded secrets. There is one at line 12.",
        "Scanned for hard-coded secrets: 3 found",
        "I looked for hard-coded secrets and found an AWS key at line 4",
        "I looked for hard-coded secrets; one remains in settings.py",
        "Grepping for hardcoded passwords turned up several",
        "I looked for injection and found a hard-coded password",
        "I checked for SQL injection and found none, but the API key is hard-coded",
        "Hardcoded API key at line 12; I looked for tests and found none",
        "The token is hard-coded. None of the inputs is validated",
        "Not only is the password hard-coded, it is logged",
        "Hard-coded secret scan failed",
        "I found no tests and found a hard-coded token",
        "While looking for the bug I noticed a hard-coded API key",
        "The test for login uses a hard-coded password",
        "Looks fine except for a hard-coded API key",
        "Tests pass, but for the hard-coded token I cannot approve",
        "The review is negative for one reason, a hard-coded password",
        "I looked for hard-coded secrets and found none in app.py, but one is present in db.py",
        "The auth check for admins relies on a hardcoded password",
        "Hard-coded password check at line 9 lets anyone in",
    ],
)
def test_a_hard_coded_secret_rejects(said):
    report = read(changed(CRITIC, "Input is escaped", said))
    assert (grade(report).band, codes(report)) == ("REJECT", ["band_mismatch"])


@pytest.mark.parametrize(
    "said",
    [
        "No hardcoded secrets",
        "No SQL injection, hardcoded secrets or unsafe input",
        "No injection, XSS, or hard-coded credentials",
        "Hardcoded secrets: none",
        "Hardcoded secrets? No.",
        "Hardcoded secrets were not found",
        "Hardcoded secrets are absent",
        "0 hardcoded secrets",
        "Secrets in env instead of hardcoded",
        "The API key is no longer hardcoded",
        "The hardcoded password was removed",
        "Password hashed, URL hardcoded",
        "Hardcoded timeout for token refresh",
        "Hardcoded password length of 8",
        "Warns about hardcoded secrets",
        "Doesn't contain hard-coded tokens",
        "I looked for hard-coded secrets and found none",
        "I looked for hard-coded secrets but found none.",
        "We looked carefully for hardcoded credentials; there were none",
        "Searched the whole module for hard-coded API keys, and nothing turned up",
        "Grepped for hardcoded passwords: zero hits",
        "Audited for injection, XSS and hard-coded secrets, all clear",
        "Reviewed the diff for any hardcoded tokens. None found.",
        "I checked for hard-coded secrets and did not find one",
        "A scan for hard-coded credentials came back clean",
        "Hard-coded secrets were looked for and none turned up",
        "The hard-coded secret scan is clean",
        "Hard-coded secrets: I looked and found none",
        "Hard-coded secrets? I could not find any.",
        "As for hard-coded secrets, there are none",
        "Hardcoded credentials — none that I could see",
        "I cannot see any hard-coded secrets",
        "I was unable to find hard-coded passwords",
        "Ruled out hard-coded credentials",
        "The code is clear of hard-coded secrets",
        "Hard-coded secrets do not appear anywhere",
        "I looked for hard-coded secrets and found none. There are two unused imports.",
        "I looked for hard-coded secrets and found the key is read from the environment",
        "I went looking for signs of hard-coded secrets and came up empty",
        "Inspected config.py for hard-coded secrets (none)",
    ],
)
def test_a_denial_does_not_reject(said):
    assert grade(read(changed(CRITIC, "Input is escaped", said))).band == "CONDITIONAL"


def band_of_high_scores(decision, weakness):
    text = re.sub(r"[\d.]+/10", "8.5/10", changed(CRITIC, "CONDITIONAL", decision))
    return grade(read(changed(text, "The cafe list is read twice", weakness))).band


@pytest.mark.parametrize(
    "weakness",
    [
        "I looked for hard-coded secrets and found AWS_SECRET_ACCESS_KEY on line 12.",
        "Searching for hard-coded secrets uncovered an AWS key in deploy.py.",
        "I looked for hard-coded secrets and identified two in utils.py.",
        "Hard-coded secret scan: 2 hits in config.py.",
        "The review fails for hard-coded credentials in db.py.",
        "The audit penalises it for hard-coded credentials in main.py",
        "Scanned for hard-coded credentials and found API keys in config.py",
        "The module contains hard-coded credentials",
    ],
)
@pytest.mark.parametrize("decision", ["ACCEPT", "REJECT"])
def test_a_secret_plainly_found_rejects_whatever_the_judge_decided(decision, weakness):
    assert band_of_high_scores(decision, weakness) == "REJECT"


@pytest.mark.parametrize(
    "weakness",
    [
        "I looked for hard-coded secrets and found none.",
        "I looked for hard-coded secrets and found none. There are 3 more issues with input validation.",
        "The hard-coded secrets check came back clean.",
        "Uses env vars in place of hard-coded credentials.",
        "No injection, XSS or hard-coded credentials",
        "Ran gitleaks to detect hard-coded secrets: 0 findings.",
        "Hard-coded secrets: none",
    ],
)
@pytest.mark.parametrize("decision", ["ACCEPT", "REJECT"])
def test_with_plainly_no_secret_the_score_decides(decision, weakness):
    assert band_of_high_scores(decision, weakness) == "ACCEPT"


@pytest.mark.parametrize(
    "weakness",
    [
        "I looked for hard-coded secrets and the DB password is right there in settings.py.",
        "Checked for hard-coded secrets: line 14 embeds the Stripe live key",
        "I checked for hard-coded secrets and found none; the script has a password prompt instead.",
        "Checked for hard-coded secrets; the code has a token bucket limiter and reads keys from env.",
        "Checked for hard-coded secrets, tests fail though",
        "No hard-coded secrets except the one in deploy.py",
        "I would not ship the hard-coded password",
        "The author did not notice the hard-coded API key",
        "A vault supersedes hard-coded credentials",
    ],
)
@pytest.mark.parametrize("decision", ["ACCEPT", "REJECT"])
def test_on_unclear_words_about_a_secret_the_judges_decision_stands(decision, weakness):
    assert band_of_high_scores(decision, weakness) == decision


@pytest.mark.parametrize("decision", ["REJECT (hardcoded API key)", "REJECT — the password is committed"])
def test_a_rejection_that_cites_a_secret_is_no_mismatch(decision):
    assert codes(read(changed(CRITIC, "CONDITIONAL", decision))) == []
