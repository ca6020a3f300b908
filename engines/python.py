import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def module_command(module: str) -> list[str]:
    """Runs one of Kith's modules, installed or not. With -P, a stray config.py in the working folder is ignored."""
    script = f"import runpy, sys; sys.path.insert(0, {str(ROOT)!r}); runpy.run_module({module!r}, run_name='__main__')"
    return [sys.executable, "-P", "-c", script]
