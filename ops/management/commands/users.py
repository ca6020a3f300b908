from argparse import ArgumentParser

from archive import home_file
from core.access import accounts, consent
from core.access.accounts import find_account
from core.commands import KithCommand, Result, lines
from core.errors import UsageError
from core.inference import model_choice
from core.models import ApiToken, TrustLevel, User
from core.schemas import Success
from engines.text.cleaning import storable


class Command(KithCommand):
    help = """Add and manage accounts.

  kith users add ana && kith users link ana
  kith users token ana --read-only --json"""
    takes_user = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_action(parser, self.show, "list")
        actions = {}
        for method in (self.add, self.link, self.token, self.consent, self.trust, self.erase):
            action = self.add_action(parser, method)
            action.add_argument("name")
            actions[method.__name__] = action
        actions["token"].add_argument("--label", default="Made in a terminal", help="what will use it")
        actions["token"].add_argument("--read-only", action="store_true")
        actions["consent"].add_argument(
            "--decline", action="store_true", help="switch learning facts off, and agree to nothing"
        )
        actions["trust"].add_argument("level", choices=TrustLevel.values)
        actions["erase"].add_argument("--yes", action="store_true", help="confirm it")

    def show(self) -> Result:
        """List accounts."""
        rows, names = [], []
        for user in User.objects.order_by("pk"):
            rows.append({"name": user.username, "owner": user.is_superuser})
            names.append(f"{user.username}  [owner]" if user.is_superuser else user.username)
        return Result({"users": rows}, lines(names, "No accounts."))

    def add(self, name: str) -> Result:
        """Add an account. The first one owns the installation."""
        user = accounts.add_account(storable(name))
        home_file.sync()
        data = {"success": True, "name": user.username, "owner": user.is_superuser}
        return Result(data, f"Added {user}. `kith users link {user}` prints a link to sign in with.")

    def link(self, name: str) -> Result:
        """Print a one-time link that sets a password and signs in."""
        link = accounts.make_link(find_account(name))
        return Result({"link": link}, link)

    def token(self, name: str, label: str, read_only: bool) -> Result:
        """Print a new API token. It cannot be shown again."""
        token = accounts.issue_token(ApiToken(user=find_account(name), name=storable(label)[:100], read_only=read_only))
        return Result({"token": token}, token)

    def consent(self, name: str, decline: bool) -> Result:
        """Agree, for that person, to learning facts and to the model's current host."""
        user = find_account(name)
        if decline:
            consent.decline_facts(user)
        else:
            consent.agree(user, facts=True)
        learning = user.profile.learns_facts
        host = model_choice.remote_host() if consent.may_share(user.profile) else ""
        text = f"Kith {'learns' if learning else 'does not learn'} facts about {user}."
        return Result(
            {"success": True, "facts": learning, "host": host or None},
            f"{text} What is stored about them goes to {host or 'no other machine'}.",
        )

    def trust(self, name: str, level: str) -> Result:
        """Set how much Kith may do by itself for that person."""
        accounts.set_trust(find_account(name), level)
        return Result(Success(), f"Trust level: {level}.")

    def erase(self, name: str, yes: bool) -> Result:
        """Delete an account and all that is known about its person."""
        user = find_account(name)
        if not yes:
            raise UsageError(f"This deletes everything about {user} for good, so add --yes to go on.")
        accounts.erase_account(user)
        return Result(Success(), f"Erased {name}. Backups made before now still hold their data.")
