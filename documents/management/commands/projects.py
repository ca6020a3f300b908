from argparse import ArgumentParser
from functools import partial
from pathlib import Path

from core.commands import KithCommand, Result, finish_jobs, lines
from core.errors import InvalidError, NotFoundError, UsageError
from core.forgetting import plans
from core.models import Job, Project
from core.schemas import OneProject, ProjectOut, Projects
from core.talk import projects
from documents import library


class Command(KithCommand):
    help = """Create projects and give them files.

  kith projects add Novel ~/writing/novel
  kith say "Who is the narrator?" --project Novel"""

    def add_arguments(self, parser: ArgumentParser) -> None:
        self.add_action(parser, self.show, "list")
        add = self.add_action(parser, self.add)
        add.add_argument("name")
        add.add_argument("paths", nargs="*", type=Path, metavar="PATH", help="files or folders")
        for method in (self.create, self.files):
            self.add_action(parser, method).add_argument("name")
        delete = self.add_action(parser, self.delete)
        delete.add_argument("name")
        delete.add_argument("--yes", action="store_true", help="confirm it")
        delete.add_argument("--keep-conversations", action="store_true", help="they become general")

    def show(self) -> Result:
        """List projects."""
        rows, names = [], []
        for project in Project.objects.filter(user=self.person):
            row = ProjectOut.model_validate(project)
            rows.append(row)
            names.append(row.name)
        return Result(Projects(projects=rows), lines(names, "No projects."))

    def create(self, name: str) -> Result:
        """Create an empty project."""
        project = projects.create_project(self.person, name)
        return Result(OneProject(project=ProjectOut.model_validate(project)), f"Project: {project}")

    def add(self, name: str, paths: list[Path]) -> Result:
        """Add files or folders to a project, creating it if need be. Run it again to bring them up to date."""
        if not paths:
            return self.create(name)
        for path in paths:
            if not path.expanduser().exists():
                raise NotFoundError(f"There is no file or folder {path}, so check the path.")
        project, report = projects.create_project(self.person, name), library.Report()
        for path in paths:
            library.add_path(project, path, report)
        finish_jobs(Job.objects.filter(user=self.person, kind="embed"))
        rows = [f"Skipped {each.path}: {each.reason}." for each in report.skipped]
        nothing_arrived = bool(rows) and not (report.added or report.updated or report.unchanged)
        return Result(report, "\n".join([*rows, report.summary()]), failed=nothing_arrived)

    def files(self, name: str) -> Result:
        """List a project's files."""
        paths = list(self._project(name).documents.values_list("path", flat=True))
        return Result({"files": paths}, lines(paths, "No files."))

    def delete(self, name: str, yes: bool, keep_conversations: bool) -> Result:
        """Delete a project, with its files, facts and conversations. Without --yes, say what would go."""
        deletion = partial(projects.delete_project, self._project(name), keep_conversations=keep_conversations)
        if not yes:
            plan = plans.preview(self.person, deletion)
            raise UsageError(f"Nothing has changed, so add --yes to go on. {plan.as_warning}")
        return self.delete_now(deletion)

    def _project(self, name: str) -> Project:
        if project := projects.find_project(self.person, name):
            return project
        raise InvalidError("Give the project's name.")
