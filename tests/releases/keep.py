"""Keeps what this checkout stores and offers, in the folder given. `bin/keep-release` runs it on a release."""

import json
import sys
from pathlib import Path

from benchmarks.harness import installation


def keep(folder):
    from django.utils import timezone

    from archive.exporting import export
    from archive.models import Format
    from core.db.backups import back_up
    from core.inference import runtime
    from ops import example
    from tests.releases import offers
    from tests.releases.answers import answers

    runtime.prepare_encoders()
    user, now = example.create(), timezone.now()
    back_up(folder / "database.dump").chmod(0o644)
    with (folder / "archive.zip").open("wb") as archive:
        export(user, Format.KITH, archive)
    said = {"about": "An invented person.", "at": now.isoformat(), "answers": answers(user, now)}
    (folder / "answers.json").write_text(json.dumps(said, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    (folder / "offers.txt").write_text(offers.write(offers.listed()), encoding="utf-8")


if __name__ == "__main__":
    with installation():
        keep(Path(sys.argv[1]))
