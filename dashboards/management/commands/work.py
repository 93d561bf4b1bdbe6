from argparse import ArgumentParser
from datetime import date
from pathlib import Path
from typing import Any

from dashboards.analysis.measures import naming
from dashboards.management.backends import Backend, Json, WorkCommand
from dashboards.models import Topic
from dashboards.services.actions.model_grouping import USUAL_MOST
from evaluations.core.errors import quote
from evaluations.core.storable import storable
from evaluations.management import base
from evaluations.text.phrasing import shortened
from evaluations.text.printing import one_line

_PRIORITIES = {priority.label.lower(): priority.value for priority in Topic.Priority}
# Each action's arguments, and the options that it takes.
_ACTIONS = {
    "list": ("", ("kind", "status")),
    "show": ("ID", ()),
    "add": ("bug|recommendation TITLE", ("measure", "better", "file", "owner", "priority", "due")),
    "assign": ("ID NAME", ()),
    "ship": ("ID", ("commit", "at")),
    "resolve": ("ID", ("commit", "at")),
    "merge": ("ID ID", ()),
    "group": ("", ("limit",)),
}
_STATUSES = ("to_do", "regressed", "past", *(status for statuses in Topic.STATUSES.values() for status in statuses))


class Command(WorkCommand):
    help = (
        "Work with bugs and recommendations, by id: "
        + "; ".join(f"{action} {arguments}".strip() for action, (arguments, _) in _ACTIONS.items())
        + ". group has the configured model merge repeats among the new ones, and put the rest under their problems."
    )
    examples = (
        'evalsite work add recommendation "Retry a failed download" --measure sources_orphaned',
        "evalsite work ship 17 --commit HEAD",
        "evalsite work group --project research",
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=_ACTIONS, help="what to do")
        parser.add_argument(
            "arguments", nargs="*", metavar="ARGUMENT", help="ids, a title or an owner, as in the examples"
        )
        super().add_arguments(parser)
        add = parser.add_argument_group("list").add_argument
        add("--kind", choices=Topic.Kind.values, help="default: both")
        add("--status", choices=_STATUSES, metavar="STATUS", help=f"one of {', '.join(_STATUSES)}")
        add = parser.add_argument_group("add").add_argument
        add("--measure", "--metric", help="the metric or criterion that its fix should move")
        add("--better", choices=(naming.HIGHER, naming.LOWER), help="default: as the measure's name suggests")
        add("--file", help="where to make the change")
        add("--owner", metavar="NAME", help="who is to do it")
        add("--priority", choices=_PRIORITIES, help="default: normal")
        add("--due", metavar="YYYY-MM-DD", type=date.fromisoformat, help="the day it is due")
        add = parser.add_argument_group("ship and resolve").add_argument
        add("--commit", help="the fix's commit. HEAD, or a branch, is looked up in this repo")
        add("--at", metavar="TIME", help="the date or time of the fix (default: now)")
        add = parser.add_argument_group("group").add_argument
        add("--limit", metavar="N", type=int, help=f"the most new items to read (default: {USUAL_MOST})")

    def handle(self, *args: Any, **options: Any) -> None:
        action, arguments = options["action"], [storable(argument) for argument in options["arguments"]]
        given = _options_of(action, arguments, options)
        result = _perform(self.backend(options), action, arguments, given)
        if options["json"]:
            self.print_json(result)
        elif isinstance(result, list):
            self._print_list(result)
        elif action == "group":
            self.say(one_line(result["message"]))
        else:
            self._print_item(result)
        for warning in () if isinstance(result, list) else result.get("warnings", ()):
            self.tell(warning, "yellow")

    def _print_list(self, items: list[Json]) -> None:
        rows = ((i["id"], i["kind"], shortened(i["title"], 160), _state(i), i["owner"], i["runs"]) for i in items)
        self.print_table(("Id", "Kind", "Title", "Status", "Owner", "Runs"), rows)
        if not items:
            self.say("No bug or recommendation fits.")

    def _print_item(self, item: Json) -> None:
        self.say(one_line(f"{item['kind'].title()} {item['id']}: {item['title']}"), "bold")
        facts = {
            "Status": _state(item),
            "Owner": item["owner"],
            "Runs": item["runs"],
            "File": item.get("file"),
            "Measure": item["measure"],
            "Fixed": item["fixed_at"],
            "Commit": item["commit"],
            "Verdict": Topic.VERDICTS.get(item["verdict"]),
            "Merged into": item["merged_into"],
        }
        for label, fact in facts.items():
            if fact:
                self.say(one_line(f"{label}: {fact}"))


def _state(item: Json) -> str:
    return ", ".join([item["status"], *([item["mark"]["name"]] if item["mark"] else [])]).replace("_", " ")


def _options_of(action: str, arguments: list[str], options: dict[str, Any]) -> Json:
    """Return the action's own options that were given. Refuse any other, which would be dropped in silence."""
    expected, own = _ACTIONS[action]
    if len(arguments) != len(expected.split()):
        raise base.BadInput(f"Write it as: evalsite work {action} {expected}".strip() + ". Quote words with spaces.")
    given = {name: options[name] for _, names in _ACTIONS.values() for name in names if options[name] is not None}
    for name in given.keys() - own:
        raise base.BadInput(f"work {action} takes no --{name}.")
    return {name: storable(value) if isinstance(value, str) else value for name, value in given.items()}


def _perform(backend: Backend, action: str, arguments: list[str], given: Json) -> Json | list[Json]:
    if action == "list":
        kinds = [given["kind"]] if "kind" in given else Topic.Kind.values
        return [item for kind in kinds for item in backend.topics(kind, given.get("status", ""))]
    if action == "group":
        if not 1 <= (limit := given.get("limit", USUAL_MOST)) <= 5000:
            raise base.BadInput("--limit must be from 1 to 5,000.")
        return backend.group(limit)
    if action == "add":
        if arguments[0] not in Topic.Kind.values:
            raise base.BadInput(f"Add a bug or a recommendation, not {quote(arguments[0])}.")
        priority = {"priority": _PRIORITIES[given["priority"]]} if "priority" in given else {}
        return backend.add(arguments[0], given | priority | {"title": arguments[1]})
    item = backend.topic(_id(arguments[0]))
    if action == "show":
        return item
    if action == "merge":
        return backend.merge(item, _id(arguments[1]))
    return backend.change(item, {"owner": arguments[1]} if action == "assign" else _fix(item, given))


def _id(text: str) -> int:
    if not (text.removeprefix("#").isdecimal() and len(text) < 18):
        raise base.BadInput(f"{quote(text)} is no id. `evalsite next` and `evalsite work list` give them.")
    return int(text.removeprefix("#"))


def _fix(item: Json, given: Json) -> Json:
    """Return the values that record a fix. Either verb does for either kind."""
    values = {"status": "resolved" if item["kind"] == Topic.Kind.BUG else "shipped"}
    if "at" in given:
        values["fixed_at"] = given["at"]
    if "commit" in given:
        values["commit"] = _commit(given["commit"].strip())
    return values


def _commit(name: str) -> str:
    from evaluations.remote.commits import branch_commit, commits_of

    if len(name) > 200 or name.upper().startswith(("HEAD~", "HEAD^")):
        raise base.BadInput("--commit takes a commit's hash, or HEAD.")
    if name.upper() != "HEAD":
        return branch_commit(name) or name
    for commit in commits_of([Path()]):
        return commit
    raise base.BadInput("--commit HEAD needs a git repo with a commit, and this folder is in none. Give the hash.")
