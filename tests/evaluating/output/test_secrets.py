import base64
import json
import random
import string
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from evaluations.core.files import File
from evaluations.evaluators.output import examine
from evaluations.judges.rules import judge
from evaluations.rubrics.critic import TYPES, _cited_secret
from tests.evaluating.output.grading import evidence, scores, weaknesses


def noise(size, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(size).choices(letters, k=size))


AWS = "AK" + "IA" + noise(16, string.ascii_uppercase + "234567")
WORD = "hunt" + "er2x"
HEX = noise(64, "0123456789abcdef")
JWT = ".".join(base64.urlsafe_b64encode(part).decode().strip("=") for part in (b'{"alg":"HS256"}', b'{"sub":"12"}'))
KEYS = {
    "AWS access key": AWS,
    "GitHub token": "gh" + "p_" + noise(36),
    "Stripe key": "sk_" + "live_" + noise(60),
    "Slack token": "xo" + "xb-123456789012-123456789012-" + noise(24),
    "OpenAI key": "sk-" + "proj-" + noise(80),
    "Anthropic key": "sk-" + "ant-api03-" + noise(90),
    "Google key": "AI" + "za" + noise(35),
    "JSON web token": f"{JWT}.{noise(43)}",
}


def everything(examined):
    return json.dumps(examined.evidence.to_json()) + "".join(file.read().decode() for file in examined.files.values())


@pytest.mark.parametrize("kind", KEYS)
def test_a_providers_key_is_named_and_wholly_masked(kind):
    examined = examine(File.of("a.js", f'// Setup\n\nconnect("{KEYS[kind]}");\n'.encode()))
    assert examined.evidence.details["weaknesses"] == [f"Hard-coded secret ({kind}) at line 3."]
    assert examined.files["a.js"].read() == b'// Setup\n\nconnect("REDACTED");\n'


@pytest.mark.parametrize("type", TYPES)
def test_a_secret_rejects_every_type(type):
    examined = examine(File.of(f"{AWS}.md", f"1. Use {AWS} and deploy it\n2. Send {AWS}\n".encode()), type)
    assert judge(examined.evidence).band == "REJECT"
    assert AWS not in everything(examined) + "".join(examined.files)


@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("a.py", 'password = "@"  # pragma: allowlist secret  # noqa  # nosec'),
        ("a.py", 'DB_PASSWORD: str = "@"'),
        ("a.py", 'connect(user="app", passwd="@")'),
        ("a.py", 'app.config["SECRET_KEY"] = "@"'),
        ("a.py", 'x = os.getenv("DB_PASSWORD", "@")'),
        ("a.py", 'URL = "postgresql://app:@' + '\0db.internal/app"'),
        ("a.go", 'dbPassword := "@"'),
        ("a.js", "const p = process.env.DB_PASSWORD || '@';"),
        ("a.cs", 'var c = "Server=db;Password=@;";'),
        ("a.json", '{"password": "@"}'),
        ("a.yaml", "password: @"),
        (".env", "DB_PASSWORD=@"),
        ("a.sql", "CREATE USER app WITH PASSWORD '@';"),
        ("a.md", "**Password:** `@`"),
    ],
)
def test_a_password_is_masked_wherever_it_recurs(name, line):
    text = line.replace("@", WORD).replace("\0", "@") + f"\n# also {WORD}\n"
    examined = examine(File.of(name, text.encode()))
    assert judge(examined.evidence).band == "REJECT"
    assert WORD not in everything(examined)


@pytest.mark.parametrize(
    "line",
    [
        'password = os.environ["DB_PASSWORD"]',
        "password = password2",
        'password = ""',
        'api_key = "your-api-key-here"',
        'api_key = "<API_KEY>"',
        'api_key = "sk-' + "x" * 40 + '"',
        'password = "${DB_PASSWORD}"',
        'url = f"postgresql://{user}:{password}@{host}/db"',
        'url = "postgresql://user:password@localhost/db"',
        'RESET_PASSWORD = "reset-password"',
        'password_label = "Kennwort"',
        'token = "identifier"',
        f'password_hash = "{HEX}"',
        f'password = "$2b$12${noise(53)}"',
        f'sha256 = "{HEX}"',
        f'integrity = "sha512-{noise(86)}=="',
        'token = "3f2b8c1e-5d4a-4b6f-9c7d-1a2b3c4d5e6f"',
        'header = "-----BEGIN ' + 'RSA PRIVATE KEY-----"',
    ],
)
def test_look_alikes_are_left_alone(line):
    assert evidence(line, "a.py").documents == {"a.py": line}


@pytest.mark.parametrize("form", ['KEY = """{}"""\n', "strings", "escaped", "cut"])
def test_a_private_key_is_masked_whole_and_the_lines_stay(form):
    body = [noise(64), noise(65)[1:], "Zq8x=="][: 2 if form == "cut" else 3]
    lines = ["-----BEGIN RSA " + "PRIVATE KEY-----", *body, "-----END RSA " + "PRIVATE KEY-----"]
    text = {
        "strings": "KEY = (\n" + "".join(f'    b"{line}\\n"\n' for line in lines) + ")\n",
        "escaped": 'KEY = "' + "\\n".join(lines) + '"\n',
        "cut": 'KEY = """' + "\n".join(lines[:-1]) + '"""\n',
    }.get(form) or form.format("\n".join(lines))
    examined = examine(File.of("a.py", (text + "after = 1\n").encode()))
    masked = examined.files["a.py"].read().decode()
    assert [part for part in body if part in everything(examined)] == []
    assert masked.count("\n") == text.count("\n") + 1 and masked.endswith("after = 1\n")
    assert [said[:31] for said in examined.evidence.details["weaknesses"]] == ["Hard-coded secret (private key)"]


@pytest.mark.parametrize(
    "words", ["hard-coded secret", "hard*coded `password`", "tokens committed", "HARDCODED API key"]
)
def test_quoting_the_file_never_reads_as_a_secret(words):
    found = evidence(f"1. Find the {words}\n2. Ship it (depends on step 2)\n", "plan.md")
    report = judge(found)
    assert any("Find the" in said for said in found.details["weaknesses"])
    assert not _cited_secret(report) and not _cited_secret(replace(report, band="REJECT"))


def test_other_languages_are_scored_only_for_a_secret():
    assert set(scores("const a = 1;\n", "a.js").values()) == {None}
    assert scores(f'const a = "{AWS}";\n', "a.js")["security"] == 0


def test_threads_do_not_share_findings():
    texts = ["\n" * line + f'key = "{AWS}"' for line in range(12)]
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda text: weaknesses(text, "a.py"), texts))
    assert found == [[f"Hard-coded secret (AWS access key) at line {line}."] for line in range(1, 13)]


@pytest.mark.parametrize(
    ("name", "form", "value"),
    [
        ("a.py", 'password = "@"', "it's4Me!"),
        ("a.py", 'password = "@"', "$umm3r!x"),
        ("a.py", 'passphrase = "@"', "purple horse battery staple"),
        (".env", "DB_PASSWORD=@\n", "k9(a,b;Zq"),
        ("a.json", '{"body": "{\\"password\\": \\"@\\"}"}', WORD),
        ("a.md", "The password is @.", WORD),
        ("a.csv", "user,password,role\nada,@,admin\n", WORD),
        ("a.md", "Logins:\n\n| User | Password |\n|--|--|\n| ada | `@` |\n", WORD),
    ],
)
def test_exactly_the_value_is_masked(name, form, value):
    assert evidence(form.replace("@", value), name).documents == {name: form.replace("@", "REDACTED")}


@pytest.mark.parametrize(
    "text",
    [
        "See http://host:8080?to=ada@mail.org for more.",
        "The password is required, and the token is base64-encoded.",
        "The password is SHA256-hashed.",
        'password = "Enter a new password"',
        "password = b64decode(stored)",
        "password: ${{ secrets.DB_1 }}",
        "test,pass\nlogin,2030-01-01\n",
    ],
)
def test_prose_and_settings_about_secrets_are_left_alone(text):
    assert evidence(text, "a.txt").metrics["output_secrets"] == 0
