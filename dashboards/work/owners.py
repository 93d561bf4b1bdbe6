"""People by name, and the owners that path rules suggest."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from django.db import transaction

from dashboards.models import PathRule, Person
from evaluations import access
from evaluations.errors import Refusal
from evaluations.models import Project


def person_named(project: Project, name: str) -> Person | None:
    """Made if need be, so that an owner needs no account. No name is nobody."""
    name = " ".join(name.replace("\0", "").split())
    if len(name) > 150:
        raise Refusal("An owner's name can have at most 150 characters.")
    if not name:
        return None
    known = next((person for person in project.people.all() if person.name.casefold() == name.casefold()), None)
    user = access.users_of(project).filter(username__iexact=name).first()
    return known or (user and project.people.filter(user=user).first()) or project.people.create(name=name, user=user)


def person_for(project: Project, user_id: int | None, username: str) -> Person | None:
    people = project.people
    return people.filter(user=user_id).first() or people.filter(user=None, name__iexact=username).first()


def add_rule(project: Project, pattern: str, name: str) -> None:
    """It replaces any rule with the same pattern."""
    with transaction.atomic():
        project.lock()
        if person := person_named(project, name):
            PathRule.objects.filter(person__project=project, pattern=pattern).delete()
            person.rules.create(pattern=pattern)


def rules_of(project: Project) -> list[PathRule]:
    return list(PathRule.objects.filter(person__project=project).select_related("person").order_by("pattern"))


def suggest(file: str, rules: Sequence[PathRule]) -> Person | None:
    """The person whose pattern fits most exactly. A pattern may begin at any folder in the path."""
    fitting = [rule for rule in rules if any(_fits(path, rule.pattern) for path in _paths(file))]
    best = max(fitting, key=lambda rule: (len(rule.pattern.replace("*", "")), rule.pk), default=None)
    return best.person if best else None


def _paths(file: str) -> Iterable[str]:
    for named in file.replace("\\", "/").replace("`", "").split(","):
        parts = named.strip().split("/")
        yield from filter(None, ("/".join(parts[start:]) for start in range(len(parts))))


def _fits(path: str, pattern: str) -> bool:
    pattern = pattern.removeprefix("./").strip("/")
    return fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*")
