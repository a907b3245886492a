"""The sentence model: turns a text into a vector, so that texts of like meaning lie close."""

from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

Vector = NDArray[np.float32]


class Embedder:
    def __init__(self, tokenizer_file: Path, network_file: Path) -> None:
        self._tokenizer: Any = Tokenizer.from_file(str(tokenizer_file))
        if hasattr(self._tokenizer, "compile"):  # From version 1.0.
            self._tokenizer = self._tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # More threads only spin on a text this short.
        self._network = onnxruntime.InferenceSession(str(network_file), options, ["CPUExecutionProvider"])

    def embed(self, text: str, max_tokens: int) -> Vector:
        """A vector of length 1. A longer text loses its middle."""
        encoding = self._tokenizer.encode(text)
        ids = list(encoding.ids)[: sum(encoding.attention_mask)]
        if len(ids) > max_tokens:
            ids = ids[: max_tokens // 2] + ids[-max_tokens // 2 :]
        tokens = np.array([ids], np.int64)
        inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        mean = self._network.run(None, inputs)[0][0].mean(axis=0)
        vector: Vector = mean / np.linalg.norm(mean)
        return vector
