"""llama.cpp's server on loopback, behind a random key. Run as a module, this is that server."""

import json
import secrets
import signal
import socket
import sys
from pathlib import Path

import httpx2
import psutil

from engines.files import fingerprint, write_private
from engines.llm.endpoint import Endpoint
from engines.python import module_command
from engines.shared_server import SharedServer

# One slot keeps the conversation's prompt while the other does background work.
CHAT_SLOT, BACKGROUND_SLOT = 0, 1
CONTEXT = 4096
# A cancelled call gives up the processor at the end of a batch, so batches are small.
BATCH = 32
PROMPT_CACHE_MIB = 2048


class ModelServer(SharedServer):
    label = "The built-in model"
    stop_signal = signal.SIGKILL  # It has nothing to save.

    def __init__(self, home: Path, weights: Path) -> None:
        super().__init__(home, f"model-{fingerprint(str(weights))}")
        self.weights = weights
        self.address = self.folder / "address.json"

    def endpoint(self) -> Endpoint:
        address = json.loads(self.address.read_text())
        return Endpoint(f"http://127.0.0.1:{address['port']}/v1", "built-in", address["key"], CONTEXT)

    def start(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        write_private(self.address, json.dumps({"port": port, "key": secrets.token_urlsafe()}))
        self.spawn([*module_command(__name__), self.weights, self.address], self.is_healthy)

    def is_healthy(self) -> bool:
        if self.process() is None:
            return False
        try:
            return httpx2.get(f"{self.endpoint().base_url}/health", trust_env=False).is_success
        except httpx2.TransportError:
            return False


def serve(weights: str, port: int, key: str) -> None:
    import xllamacpp

    params = xllamacpp.CommonParams()
    params.model.path = weights
    params.hostnames, params.port, params.api_keys = ["127.0.0.1"], port, [key]
    params.n_parallel, params.n_ctx = 2, 2 * CONTEXT
    params.n_batch = params.n_ubatch = BATCH
    params.cache_ram_mib, params.cache_idle_slots = PROMPT_CACHE_MIB, False
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = _cores()
    params.flash_attn_type = xllamacpp.llama_flash_attn_type.LLAMA_FLASH_ATTN_TYPE_DISABLED
    params.ui = params.endpoint_slots = False
    params.verbosity = 1  # Errors only: higher levels quote prompts.
    _running = xllamacpp.Server(params)
    while True:
        signal.pause()


def _cores() -> int:
    physical = psutil.cpu_count(logical=False) or 1
    allowed = getattr(psutil.Process(), "cpu_affinity", None)  # macOS has no affinity.
    return min(physical, len(allowed())) if allowed else physical


if __name__ == "__main__":
    serve(sys.argv[1], **json.loads(Path(sys.argv[2]).read_text()))
