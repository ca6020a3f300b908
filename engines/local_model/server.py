"""llama.cpp's server on loopback, behind a random key. Run as a module, this is that server."""

import json
import os
import secrets
import signal
import socket
import sys
from pathlib import Path

import httpx2
import psutil

from engines.files import fingerprint, write_private
from engines.llm.endpoint import Endpoint
from engines.llm.profile import CAPABLE_PARAMETERS
from engines.local_model import header
from engines.python import module_command
from engines.shared_server import SharedServer

# One slot keeps the conversation's prompt while the other does background work.
CHAT_SLOT, BACKGROUND_SLOT = 0, 1
SLOTS = 2
# A small model makes little use of a long prompt, and on a processor each token of it costs time.
CONTEXT, LARGE_CONTEXT = 4096, 32768
# A cancelled call gives up the processor at the end of a batch, so batches are small.
BATCH, GPU_BATCH = 16, 512
PROMPT_CACHE_MIB = 2048


def context_for(model: header.Header, memory: int | None = None) -> int:
    """The tokens of each slot. Together they take at most half of the memory that the weights leave."""
    if model.parameters < CAPABLE_PARAMETERS:
        return min(model.context, CONTEXT)
    spare = ((memory or psutil.virtual_memory().total) - model.size) // 2
    fitting = spare // (SLOTS * max(model.bytes_per_token, 1)) // 1024 * 1024
    return min(model.context, LARGE_CONTEXT, max(fitting, CONTEXT))


class ModelServer(SharedServer):
    label = "The built-in model"
    stop_signal = signal.SIGKILL  # It has nothing to save.

    def __init__(self, home: Path, weights: Path, context: int | None = None) -> None:
        """Without a `context`, it is what suits the model and the machine."""
        super().__init__(home, f"model-{fingerprint(str(weights))}")
        self.weights = weights
        self._context = context
        self.address = self.folder / "address.json"

    @property
    def context(self) -> int:
        model = header.read(self.weights)
        return min(self._context, model.context) if self._context else context_for(model)

    def endpoint(self) -> Endpoint:
        address = json.loads(self.address.read_text())
        return Endpoint(f"http://127.0.0.1:{address['port']}/v1", "built-in", address["key"], self.context)

    def start(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        write_private(self.address, json.dumps({"port": port, "key": secrets.token_urlsafe(), "context": self.context}))
        self.spawn([*module_command(__name__), self.weights, self.address], self.is_healthy)

    def is_healthy(self) -> bool:
        if self.process() is None:
            return False
        try:
            return httpx2.get(f"{self.endpoint().base_url}/health", trust_env=False).is_success
        except httpx2.TransportError:
            return False


def serve(weights: str, port: int, key: str, context: int = CONTEXT) -> None:
    # A thread that spins while it waits is slowed as much as one that works, and beside any busy program the others
    # then wait for it. OpenMP reads this as it loads.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = weights
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], port, [key]
    params.n_parallel, params.n_ctx = SLOTS, SLOTS * context
    params.chat_template = without_preamble(header.read(Path(weights)).chat_template)
    params.default_template_kwargs = {"enable_thinking": "false"}
    params.cache_ram_mib, params.cache_idle_slots = PROMPT_CACHE_MIB, False
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _cores()
    params.cpuparams.poll = params.cpuparams_batch.poll = 0  # The same, for builds without OpenMP.
    if graphics():  # llama.cpp itself moves as many layers there as fit.
        params.n_batch = params.n_ubatch = GPU_BATCH
    else:
        params.n_batch = params.n_ubatch = BATCH
        params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.ui = params.endpoint_slots = False
    params.verbosity = 1  # Errors only: higher levels quote prompts.
    _running = xllamacpp.Server(params)
    while True:
        signal.pause()


def without_preamble(template: str) -> str:
    """SmolLM3's template puts a date of its own before the system prompt, unless that holds a flag."""
    return template.replace('"/system_override" in system_message', "system_message and not tools")


def graphics() -> list[str]:
    """The GPUs that the installed runtime can use, Apple's among them."""
    import xllamacpp

    found = []
    for device in xllamacpp.get_device_info():
        if device["type"].name.endswith("GPU"):
            found.append(device["description"])
    return found


def _cores() -> int:
    physical = psutil.cpu_count(logical=False) or 1
    allowed = getattr(psutil.Process(), "cpu_affinity", None)  # macOS has no affinity.
    return min(physical, len(allowed())) if allowed else physical


if __name__ == "__main__":
    serve(sys.argv[1], **json.loads(Path(sys.argv[2]).read_text()))
