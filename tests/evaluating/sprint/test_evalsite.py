from tests import processes
from tests.evaluating.sprint.helpers import approved, judge

ACCOUNT = {"USER": "quality-gate", "PASSWORD": "a long phrase & more"}
ASSIGN = (
    'Navigate to /p/synthetic-demo/recommendations/ → see "Sign in"',
    'Fill "Username" with ${USER}, fill "Password" with ${PASSWORD} and click "Sign in" → see "Recommendations"',
    'Fill "Owner of" with "Release team" and press Enter → see "Saved"',
    'Reload → expect "Owner of" to have value "Release team"',
)


def test_evalsite_approves_its_own_flow_for_assigning_an_owner(tmp_path):
    home = tmp_path / "home"
    options = ("--noinput", "--username", ACCOUNT["USER"], "--email", "a@a.example")
    made = processes.run(home, "createsuperuser", *options, DJANGO_SUPERUSER_PASSWORD=ACCOUNT["PASSWORD"])
    assert made.returncode == 0, made.stderr
    with processes.serve(home, "--demo") as server:
        more = "- Edge cases covered: markup in a name stays text\n- Themes: light, dark"
        verdict = judge(server.url, *ASSIGN, more=more, variables=ACCOUNT)
    for path, file in verdict.files.items():
        (tmp_path / path.replace("/", "-")).write_bytes(file.read())
    assert approved(verdict).outcomes("Persistence") == ["passed"]
    assert not any(secret in verdict.json for secret in ACCOUNT.values())
