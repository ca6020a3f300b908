"""Modules that release 0.1.0 had elsewhere. Programs, and tasks that wait in a database, still use these names."""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from types import ModuleType

MOVED = {
    "core.accounts": "core.access.accounts",
    "core.agents": "core.background.agents",
    "core.api_auth": "core.access.api_auth",
    "core.bandit": "core.scoring.bandit",
    "core.consent": "core.access.consent",
    "core.conversations": "core.talk.conversations",
    "core.decay": "core.scoring.decay",
    "core.foreign": "core.transfer.foreign",
    "core.jobs": "core.background.jobs",
    "core.ledger": "core.transfer.ledger",
    "core.llm": "core.inference.llm",
    "core.markdown": "core.talk.markdown",
    "core.middleware": "core.access.middleware",
    "core.model_choice": "core.inference.model_choice",
    "core.monitor": "core.background.monitor",
    "core.projects": "core.talk.projects",
    "core.prompts": "core.inference.prompts",
    "core.runs": "core.background.runs",
    "core.runtime": "core.inference.runtime",
    "core.setup_status": "core.inference.setup_status",
    "core.tables": "core.transfer.tables",
    "core.throttle": "core.access.throttle",
}


class OldNames(MetaPathFinder, Loader):
    """Importing an old name gives the very module that has the new one."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in MOVED else None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(MOVED[module.__name__])
