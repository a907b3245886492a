"""The real agent frameworks, installed once in an environment of their own."""

import hashlib
import sys
from functools import cache
from pathlib import Path

from tests.support.programs import CACHE, ROOT, install

UV = Path(sys.executable).with_name("uv")
OFFLINE = {
    "OTEL_SDK_DISABLED": "true",
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
}


@cache
def python_with(*pinned):
    """The interpreter of an environment that holds these packages and this checkout."""
    folder = CACHE / "frameworks" / hashlib.sha256(" ".join(pinned).encode()).hexdigest()[:12]
    if not (folder / "ready").exists():
        install(UV, "venv", "-q", "--clear", "--python", sys.executable, folder)
    install(UV, "pip", "install", "-q", "--python", folder, "-e", ROOT, *pinned)
    (folder / "ready").touch()
    return folder / "bin/python"
