"""What LM Studio says of its models."""

from pydantic import BaseModel

from engines.llm import listing
from engines.llm.endpoint import Endpoint
from engines.llm.profile import Server, Traits
from engines.llm.sizes import parameters_in


class _StudioModel(BaseModel):
    id: str
    type: str
    state: str
    # Its `max_context_length` is what the model was trained for, and far more than it is loaded with.
    loaded_context_length: int | None = None


class _StudioModels(BaseModel):
    data: list[_StudioModel]


def models(endpoint: Endpoint) -> list[Traits]:
    """None of them if this is another server."""
    answer = listing.read(endpoint, f"{listing.root(endpoint)}/api/v0/models", _StudioModels)
    if answer is None:
        return []
    return [_traits(model) for model in answer.data if model.type != "embeddings"]


def _traits(model: _StudioModel) -> Traits:
    return Traits(
        server=Server.LM_STUDIO,
        model=model.id,
        parameters=parameters_in(model.id),
        context=model.loaded_context_length or None,
        late_system=False,  # It does not show its template, and reports that one's refusal only in mid-stream.
        costs_money=False,
        keeps_prefix=True,
    )
