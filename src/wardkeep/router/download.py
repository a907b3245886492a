"""Fetches the sentence model, once, into the state folder. Its content is pinned, so scores are repeatable."""

import hashlib
import os
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from wardkeep.errors import UnavailableError, missing_extra
from wardkeep.home import Home

if TYPE_CHECKING:
    from wardkeep.router.embedding import Embedder

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
TOKENIZER = "tokenizer.json"
NETWORK = "onnx/model_quantized.onnx"

_DIGESTS = {
    TOKENIZER: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    NETWORK: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
}
_EXTRA = ("huggingface_hub", "numpy", "onnxruntime", "tokenizers")


def has_extra() -> bool:
    return all(map(find_spec, _EXTRA))


def is_ready(home: Home) -> bool:
    return all(os.path.isfile(_folder(home) / name) for name in _DIGESTS) and has_extra()


@cache
def embedder(state: str) -> "Embedder":
    """The model in that state folder, which is fetched if it is not there."""
    folder = _checked_folder(Home(state))
    from wardkeep.router.embedding import Embedder

    return Embedder(folder / TOKENIZER, folder / NETWORK)


def _checked_folder(home: Home) -> Path:
    if not has_extra():
        raise missing_extra("router")
    folder = _folder(home)
    for name, digest in _DIGESTS.items():
        if not (folder / name).is_file():
            home.create()
            _fetch(name, folder)
        if hashlib.sha256((folder / name).read_bytes()).hexdigest() != digest:
            raise UnavailableError(
                f"{folder / name}: not the file that the classifier was trained with; "
                f"delete {folder}, and `wardkeep route --scorer classifier` fetches it again"
            )
    return folder


def _folder(home: Home) -> Path:
    return Path(home.file("models", "all-MiniLM-L6-v2"))


def _fetch(name: str, folder: Path) -> None:
    from huggingface_hub import hf_hub_download

    try:
        hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder, token=False)
    except Exception as error:  # The client raises its own errors, its HTTP library's and the system's.
        raise UnavailableError(
            f"cannot download {name} of {REPOSITORY} from Hugging Face ({type(error).__name__}); "
            f"try again, copy it to {folder / name} yourself, or use `--scorer rules`"
        ) from error
