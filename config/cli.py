"""The `kith` command, which is also `manage.py`."""

import atexit
import gc
import json
import os
import signal
import sys

from django.core.management import execute_from_command_line, get_commands, load_command_class

from engines.errors import KithError


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    # Leaving by an exception lets this process release the servers that it shares.
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: sys.exit(1))
    try:
        _dispatch(sys.argv[1:])
    except KithError as error:
        if "--json" in sys.argv:
            sys.stdout.write(json.dumps({"success": False, "error": str(error)}) + "\n")
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(1)


def _dispatch(arguments: list[str]) -> None:
    import django

    # A short command otherwise spends a tenth of its time looking for garbage among its imports, and again at exit.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    django.setup()
    if arguments in ([], ["help"], ["-h"], ["--help"]):
        sys.stdout.write(_overview())
    elif arguments[0] in {*get_commands(), "help", "version", "--version"}:
        execute_from_command_line(["kith", *arguments])
    else:
        sys.stderr.write(f"Kith has no command “{arguments[0]}”; `kith help` lists them.\n")
        sys.exit(2)


def _overview() -> str:
    from django.conf import settings

    ours = {name: app for name, app in sorted(get_commands().items()) if app in settings.KITH_APPS}
    rows = [f"  {name:<11}{load_command_class(app, name).help.splitlines()[0]}" for name, app in ours.items()]
    footer = "`kith COMMAND --help` says more. Django's own commands work too: `kith help --commands`."
    return "\n".join(["Usage: kith COMMAND [--json] [--user NAME]", "", *rows, "", footer, ""])


if __name__ == "__main__":
    main()
