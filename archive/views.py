import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from django import forms
from django.core.files.uploadedfile import SimpleUploadedFile, TemporaryUploadedFile, UploadedFile
from django.core.paginator import Paginator
from django.http import FileResponse, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from archive import bundles, exporting, importing, learning, undoing
from archive.guessing import ChoiceNeededError
from archive.models import Format, Import
from archive.recognition import TEXT_FORMATS
from archive.schemas import ImportOut
from core.errors import InvalidError, NotFoundError
from core.http import Request, owned
from engines.text.cleaning import storable

ACTIONS: dict[str, Callable[[Import], None]] = {
    "learn": learning.start,
    "pause": learning.pause,
    "undo": undoing.undo_soon,
}
CHOICES = {
    "": "Recognise it",
    **{kind.value: kind.label for kind in TEXT_FORMATS},
    "card": "A card, in place of the last",
}


class UploadForm(forms.Form):
    file = forms.FileField(allow_empty_file=True, required=False)
    pasted = forms.CharField(required=False)
    read_as = forms.ChoiceField(choices=list(CHOICES.items()), required=False)

    def clean(self) -> None:
        if pasted := self.cleaned_data.get("pasted"):
            self.cleaned_data |= {"file": SimpleUploadedFile("Pasted", pasted.encode()), "read_as": Format.MEMORIES}
        if not self.cleaned_data.get("file") and not self.errors:
            self.add_error("file", "Choose a file first.")


def overview(request: Request) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        try:
            with ExitStack() as stack:
                bundle = bundles.from_file(_on_disk(form.cleaned_data["file"], stack), stack)
                importing.submit(request.user, bundle, form.cleaned_data["read_as"])
            return redirect("archive:overview")
        except ChoiceNeededError as question:
            labels = " or ".join(f"“{CHOICES[choice]}”" for choice in question.choices)
            form.add_error("file", f"{question} Pick the file again, with {labels} in the list beside it.")
        except InvalidError as refusal:
            form.add_error("file", str(refusal))
    page = Paginator(Import.objects.filter(user=request.user), 10).get_page(request.GET.get("page"))
    context = {"form": form, "page": page, "imports": ImportOut.of_all(list(page))}
    return render(request, "archive/overview.html", context, status=422 if form.errors else 200)


@require_safe
def progress(request: Request, pk: int) -> HttpResponse:
    """Empty once the import has been undone, which takes it off the page."""
    batch = Import.objects.filter(user=request.user, pk=pk).first()
    return render(request, "archive/import.html", {"batch": ImportOut.of(batch)}) if batch else HttpResponse()


@require_POST
def act(request: Request, pk: int, action: str) -> HttpResponse:
    ACTIONS[action](owned(Import, request.user, pk=pk))
    return redirect("archive:overview")


@require_safe
def download(request: Request, kind: str) -> FileResponse:
    if kind not in exporting.FILE_NAMES:
        raise NotFoundError("There is no such kind of export.")
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    exporting.export(request.user, Format(kind), file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=exporting.FILE_NAMES[Format(kind)])


def _on_disk(upload: "UploadedFile[bytes]", stack: ExitStack) -> bundles.File:
    name = storable(upload.name or "Upload")
    if isinstance(upload, TemporaryUploadedFile):
        return bundles.File(name, upload.size or 0, lambda: Path(upload.temporary_file_path()).open("rb"))
    return bundles.spool(upload.chunks(), stack, name)
