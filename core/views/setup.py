from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.debug import sensitive_post_parameters

from core import audit, jobs, model_choice, runtime, setup_status
from core.errors import ForbiddenError
from core.forms import ModelForm
from core.http import Request
from core.search.indexing import unembedded
from engines.llm.endpoint import Endpoint
from engines.llm.errors import ModelError
from engines.llm.request import Request as ModelRequest
from engines.llm.request import turn

TEST_SECONDS = 60


@sensitive_post_parameters()
def setup(request: Request) -> HttpResponse:
    if not request.user.is_superuser:
        raise ForbiddenError("Only the owner of this Kith can choose its model.")
    fixed, saved = model_choice.from_environment(), model_choice.saved()
    action = None if fixed else request.POST.get("action")
    if action == "built-in":
        return _choose(request, None)
    initial = {"base_url": saved.base_url, "model": saved.model} if saved else {}
    form = ModelForm(request.POST if action else None, initial=initial, label_suffix="")
    answer = None
    if form.is_valid():
        try:
            answer = _test(form.endpoint())
        except ModelError as error:
            form.add_error(None, str(error))
        else:
            if action == "save":
                return _choose(request, form.endpoint())
    context = {
        "form": form,
        "fixed": fixed,
        "saved": saved,
        "answer": answer,
        "built_in": settings.KITH_LOCAL_MODEL,
    }
    return render(request, "core/setup.html", context)


def status(request: Request) -> HttpResponse:
    """Whatever is not yet at full strength. The fragment keeps asking until nothing is."""
    context = {
        "status": None if runtime.is_ready() else setup_status.read(),
        "unembedded": unembedded().filter(user=request.user).count(),
    }
    return render(request, "core/status.html", context)


def _test(endpoint: Endpoint) -> str:
    from engines.llm.client import Client

    answer = Client(endpoint, TEST_SECONDS).complete(ModelRequest([turn("user", "Say hello in five words.")], 24))
    if not answer.text.strip():
        raise ModelError("The server answered with no text, so check that this is a chat model.")
    return answer.text


def _choose(request: Request, endpoint: Endpoint | None) -> HttpResponse:
    model_choice.save(endpoint)
    jobs.resume()
    audit.record("model_chosen", request.user, actor="person", host=model_choice.remote_host())
    return redirect("chat:home")
