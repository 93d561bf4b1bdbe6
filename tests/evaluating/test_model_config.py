import pytest

from evaluations.core.errors import Refusal
from evaluations.judges.model import Config

LOCAL = {"MODEL": "qwen3:8b", "BASE_URL": "http://127.0.0.1:8080/v1/"}


@pytest.fixture
def configure(monkeypatch):
    def read(**settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"EVALSITE_JUDGE_{name}", value)
        return Config.from_environment()

    return read


def test_no_model_is_no_configuration(configure):
    assert configure() is None
    assert configure(MODEL=" ", PROVIDER="openai") is None


def test_a_local_server_needs_only_a_model_and_a_url(configure):
    config = configure(**LOCAL)
    assert config == Config("qwen3:8b", "openai", "http://127.0.0.1:8080/v1")
    assert config.name == "model:qwen3:8b"


def test_every_setting_is_read(configure):
    numbers = {"BUDGET": "9000", "REPLY_TOKENS": "999", "TIMEOUT": "2.5", "TRIES": "2"}
    config = configure(**LOCAL, **numbers, PROVIDER="Anthropic", API_KEY="secret\n", SCHEMA="off")
    assert config == Config("qwen3:8b", "anthropic", "http://127.0.0.1:8080", "secret", 9000, 999, 2.5, 2, False)


def test_there_is_no_endpoint_by_default(configure):
    with pytest.raises(Refusal, match="not where the model is"):
        configure(MODEL="any", API_KEY="secret")


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_named_provider_has_its_endpoint_and_needs_a_key(configure, provider):
    with pytest.raises(Refusal, match="EVALSITE_JUDGE_API_KEY"):
        configure(MODEL="any", PROVIDER=provider)
    assert configure(API_KEY="secret").base_url.startswith(f"https://api.{provider}.com")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("MODEL", "two words"),
        ("MODEL", "m" * 91),
        ("PROVIDER", "acme"),
        ("BASE_URL", "127.0.0.1:8080"),
        ("BASE_URL", "ftp://127.0.0.1"),
        ("BASE_URL", "http://me:secret@127.0.0.1"),
        ("BASE_URL", "http://127.0.0.1/v1?key=secret"),
        ("BASE_URL", "http://127.0.0.1:port"),
        ("BASE_URL", "http://[::1"),
        ("API_KEY", "sec\nret"),
        ("BUDGET", "5999"),
        ("BUDGET", "lots"),
        ("REPLY_TOKENS", "10"),
        ("TIMEOUT", "0.0"),
        ("TIMEOUT", "nan"),
        ("TRIES", "0"),
        ("SCHEMA", "maybe"),
    ],
)
def test_a_bad_setting_is_named_and_not_shown(configure, name, value):
    with pytest.raises(Refusal, match=f"EVALSITE_JUDGE_{name} must be") as raised:
        configure(**{**LOCAL, name: value})
    assert value not in str(raised.value)


def test_a_short_key_is_hidden_without_spoiling_words():
    assert Config("m", "openai", "", api_key="x").without_key("Unexpected key x.") == "Unexpected key [key]."
