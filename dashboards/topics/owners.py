"""Owners' names, the accounts that hold them, and the owners that path rules suggest."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase

from django.db import transaction
from django.db.models import Case, Count, F, OuterRef, Q, QuerySet, Subquery, When
from django.db.models.functions import Lower

from dashboards.models import PathRule, Person, Topic
from evaluations.core.errors import Refusal
from evaluations.models import Project
from evaluations.services import access


def person_named(project: Project, name: str) -> Person | None:
    """Made if need be, so that an owner needs no account. No name is nobody."""
    name = " ".join(name.replace("\0", "").split())
    if len(name) > 150:
        raise Refusal("An owner's name can have at most 150 characters.")
    if not name:
        return None
    known = next((person for person in project.people.all() if person.name.casefold() == name.casefold()), None)
    user = access.users_of(project).filter(username__iexact=name).first()
    return known or project.people.create(name=name, user=user)


def with_accounts(project: Project) -> QuerySet[Person]:
    """Return the project's owners, each with the username of the account that holds it, or None, as `account`.

    A name that nobody has claimed is held by the member who is called the same, unless an admin has unlinked it.
    """
    members = access.users_of(project).annotate(lowered=Lower("username"))
    namesake = members.filter(lowered=Lower(OuterRef("name"))).order_by("pk").values("username")[:1]
    account = Case(When(user=None, unlinked=False, then=Subquery(namesake)), default=F("user__username"))
    return project.people.annotate(account=account)


def names_of(project: Project, username: str) -> QuerySet[Person]:
    """Return the owners whose work is this account's."""
    return with_accounts(project).filter(**{"account": username})


def unclaimed(project: Project) -> QuerySet[Person]:
    """Return the owners that no account holds."""
    return with_accounts(project).filter(**{"account": None})


def username_of(person: Person) -> str | None:
    """Return the username of the account that holds this name now."""
    return with_accounts(person.project).filter(pk=person.pk).values_list(F("account"), flat=True).first()


def unlink(person: Person) -> None:
    """Part a name from its account. The work stays with the name, which can then be claimed again."""
    with transaction.atomic():
        person.project.lock()
        Person.objects.filter(pk=person.pk).update(user=None, unlinked=True)


def add_rule(project: Project, pattern: str, name: str) -> PathRule | None:
    """Add a rule that suggests an owner. It replaces any rule with the same pattern."""
    with transaction.atomic():
        project.lock()
        person = person_named(project, name)
        if person is None:
            return None
        PathRule.objects.filter(person__project=project, pattern=pattern).delete()
        return person.rules.create(pattern=pattern)


def rules_of(project: Project) -> list[PathRule]:
    return list(PathRule.objects.filter(person__project=project).select_related("person").order_by("pattern", "pk"))


def suggest(file: str, rules: Sequence[PathRule]) -> Person | None:
    """Return the person whose pattern fits most exactly. A pattern may begin at any folder in the path."""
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


def with_workloads(project: Project) -> QuerySet[Person]:
    """List a project's people, each with how many topics they own and have still to do."""
    to_do = (Q(topics__status__in=Topic.TO_DO) | Q(topics__regressed=True)) & Q(topics__merged_into=None)
    everyone = with_accounts(project)
    return everyone.annotate(to_do=Count("topics", filter=to_do), owned=Count("topics")).order_by("name")
