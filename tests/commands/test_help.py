import pytest
from django.core.management import CommandError, get_commands

from evalsite import cli
from tests import processes
from tests.commands.lines import calls_in, parse, parser_of


def examples_in(text):
    return calls_in(text.partition("\nexample")[2])


def test_every_command_of_ours_is_listed():
    ours = {name for name, app in get_commands().items() if app in ("evalsite", "evaluations", "dashboards")}
    assert ours == set(cli.COMMANDS)


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_help_explains_each_option_and_has_examples_that_parse(name):
    parser = parser_of(name)
    examples = examples_in(parser.format_help())
    assert {example.split()[0] for example in examples} == {name}
    assert all(map(parse, examples))
    assert [action.dest for action in parser._actions if not action.help] == []


def test_the_list_of_commands_has_examples_that_parse(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["evalsite", "--help"])
    cli.main()
    examples = examples_in(capsys.readouterr().out)
    assert examples and all(map(parse, examples))


@pytest.mark.parametrize("call", ["trend --proj x", "ingest", "trend --format nope", "compare 1 two"])
def test_a_wrong_example_would_be_caught(call):
    with pytest.raises(CommandError):
        parse(call)


def test_options_may_come_before_the_other_arguments():
    assert parse("token create --role editor ci")["who"] == "ci"
    assert [path.name for path in parse("evaluate skill --save a --json b")["paths"]] == ["a", "b"]
    assert [path.name for path in parse("ingest --json -- -a")["paths"]] == ["-a"]
    assert [path.name for path in parse("evaluate output -")["paths"]] == ["-"]


def test_asking_for_help_makes_no_home(tmp_path):
    result = processes.run(tmp_path / "home", "createsuperuser", "-h")
    assert (result.returncode, "example" in result.stdout, (tmp_path / "home").exists()) == (0, True, False)
