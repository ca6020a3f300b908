import subprocess
import sys

SCRIPT = """
import sys, pathlib
from engines.embedder import Embedder
Embedder(sys.argv[1], pathlib.Path(sys.argv[2])).query("Hello")
"""


def test_running_a_model_gathers_no_telemetry(settings, tmp_path):
    """onnxruntime uploads from native code, but first keeps a device id and its events in the user's cache folder."""
    command = [sys.executable, "-c", SCRIPT, settings.KITH_EMBEDDING_MODEL, settings.KITH_CACHE]
    subprocess.run(command, cwd=settings.BASE_DIR, env={"HOME": str(tmp_path)}, check=True)

    assert list(tmp_path.iterdir()) == []
