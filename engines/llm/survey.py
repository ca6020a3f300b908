"""What can be known of a model without calling it."""

from pydantic import AliasPath, BaseModel, Field

from engines.llm import chat_template, listing, lm_studio, ollama
from engines.llm.endpoint import Endpoint
from engines.llm.listing import ListedModel
from engines.llm.profile import ModelProfile, Server, Traits
from engines.llm.sizes import parameters_in

# Servers that people run themselves often default to a small context; hosted ones all have a large one.
OWN_SERVER_CONTEXT, HOSTED_CONTEXT = 4096, 16384


class _LlamaProperties(BaseModel):
    context: int = Field(validation_alias=AliasPath("default_generation_settings", "n_ctx"))
    chat_template: str = ""


def profile_of(endpoint: Endpoint, told: Traits) -> ModelProfile:
    """What the server has told, and for the rest what its address, its key and the model's name suggest."""
    name = told.model or endpoint.model
    host = endpoint.remote_host or ollama.cloud_host(name)
    is_paid = bool(endpoint.api_key) or host == ollama.CLOUD
    if told.costs_money is not None:
        is_paid = told.costs_money
    context = HOSTED_CONTEXT if is_paid else OWN_SERVER_CONTEXT
    guess = ModelProfile(context, costs_money=is_paid, remote_host=host, model=name)
    return guess.amended(Traits(parameters=parameters_in(name))).amended(told)


def ask_server(endpoint: Endpoint) -> Traits:
    """Raises UnavailableError if it cannot be reached."""
    listed = _entry(endpoint)
    named = Traits(model=listed.id)
    if listed.owned_by == "llamacpp":
        return named.updated(_llama_cpp(endpoint, listed))
    if listed.owned_by == "vllm":
        # Hosts that charge for it run it too, so a key counts unless it is on this machine.
        is_paid = bool(endpoint.api_key and endpoint.remote_host)
        return named.updated(Traits(server=Server.VLLM, context=listed.context or None, costs_money=is_paid))
    if ollama.is_at(endpoint):
        return named.updated(ollama.traits_of(endpoint, listed.id))
    for traits in lm_studio.models(endpoint):
        if traits.model == listed.id:
            return traits
    tools = "tools" in listed.supported_parameters if listed.supported_parameters else None
    return named.updated(Traits(context=listed.context or None, tools=tools))


def _entry(endpoint: Endpoint) -> ListedModel:
    """The server's entry for the model, or for its first if none is named."""
    entries = listing.models(endpoint)
    for entry in entries:
        if entry.id == endpoint.model or (not endpoint.model and listing.can_chat(entry.id)):
            return entry
    if len(entries) == 1 and entries[0].owned_by == "llamacpp":  # It answers to any name.
        return entries[0].model_copy(update={"id": endpoint.model})
    return ListedModel(id=endpoint.model)


def _llama_cpp(endpoint: Endpoint, listed: ListedModel) -> Traits:
    traits = Traits(server=Server.LLAMA_CPP, parameters=listed.parameters, costs_money=False, keeps_prefix=True)
    properties = listing.read(endpoint, f"{listing.root(endpoint)}/props", _LlamaProperties)
    if properties is None:
        return traits
    from_template = chat_template.traits_of(properties.chat_template)
    return traits.updated(from_template).updated(Traits(context=properties.context or None))
