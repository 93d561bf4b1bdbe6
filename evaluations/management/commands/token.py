from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction

from evaluations.core.storable import storable
from evaluations.management import base, store_options
from evaluations.models import Role, Token
from evaluations.services import access

_WANTED = {
    "create": "the token's user: evalsite token create USER",
    "revoke": "the token by the id that `evalsite token list` gives: evalsite token revoke ID",
}


class Command(base.StoringCommand):
    help = "Create, list or revoke a project's API tokens. `create` makes the user and the project if need be."
    examples = (
        "evalsite token create ci --project research --role editor",
        "evalsite token list --project research",
        "evalsite token revoke 3 --project research",
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["create", "list", "revoke"], help="what to do")
        parser.add_argument("who", metavar="USER|ID", nargs="?", help="whose token to create, or which to revoke")
        base.add_project(parser)
        parser.add_argument("--role", choices=[r.name.lower() for r in Role], default="viewer", help="default: viewer")
        parser.add_argument("--name", default="", help="what it is for")
        base.add_json(parser)

    def handle(self, *args: Any, action: str, who: str | None, **options: Any) -> None:
        if action != "list" and not who:
            raise base.BadInput(f"Name {_WANTED[action]}.")
        if action == "create":
            secret = self._create(storable(who or ""), options)
            if options["json"]:
                self.print_json({"token": secret})
            else:
                self.stdout.write(secret)
            return
        project = self.project(options["project"])
        tokens = project.tokens.select_related("user").order_by("pk")
        if action == "revoke":
            chosen = [token.pk for token in tokens if str(token.pk) == who]
            if not tokens.filter(pk__in=chosen).delete()[0]:
                listing = f"evalsite token list --project {project.slug}"
                raise base.BadInput(f"The project {project.slug} has no token {who}. `{listing}` gives the ids.")
            self.tell(f"Revoked token {who}.")
        rows = [_row(token) for token in tokens.all()]
        if options["json"]:
            self.print_json(rows)
        else:
            self.print_table(("Id", "User", "Role", "Name", "Ends in", "Last used"), (row.values() for row in rows))
            self.say(f"Tokens: {len(rows):,}.")

    def _create(self, username: str, options: dict[str, Any]) -> str:
        role = Role[options["role"].upper()]
        with transaction.atomic():
            user = User.objects.filter(username__iexact=username).first() or _new_user(username)
            if not user.is_active:
                raise base.BadInput(f"The account {user} is switched off. A site administrator can switch it on.")
            project = store_options.project_named(options["project"])
            if user.has_usable_password() and (access.role_in(project, user) or 0) < role:
                self.stderr.write(f"{user} can sign in, and now has the {role.label.lower()} role in {project.slug}.")
            access.admit(project, user, role)
            return access.create_token(project, user, role, storable(options["name"])[:100])


def _new_user(username: str) -> User:
    # With no password, so it cannot sign in until it is given one.
    user = User(username=username)
    user.set_unusable_password()
    try:
        user.full_clean()
    except ValidationError as error:
        raise base.BadInput(f"{username!r} cannot be a user's name. {' '.join(error.messages)}") from error
    user.save()
    return user


def _row(token: Token) -> dict[str, Any]:
    return {
        "id": token.pk,
        "user": token.user.username,
        "role": Role(token.role).name.lower(),
        "name": token.name,
        "ending": token.ending,
        "last_used_on": token.last_used_on and token.last_used_on.isoformat(),
    }
