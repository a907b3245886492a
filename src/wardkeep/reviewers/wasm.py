"""Runs an organisation's own rules. A module imports nothing, so it can reach nothing. See docs/reviewers.md."""

import codecs
from typing import Any, Literal

import msgspec
from msgspec import Struct

from wardkeep.errors import InputError, missing_extra
from wardkeep.policy.settings.reviewers import Module
from wardkeep.quantities import byte_count

ABI_VERSION = 1
_MAX_ANSWER_BYTES = 64 * 1024
_SIGNATURES = {"wardkeep_alloc": "i32 -> i32", "wardkeep_review": "i32 i32 -> i64"}


class Answer(Struct, frozen=True, forbid_unknown_fields=True):
    decision: Literal["allow", "flag", "ask", "deny", "end"]
    reason: str = ""


class WasmRules:
    """Raises InputError if the module cannot be used."""

    def __init__(self, path: str, settings: Module) -> None:
        try:
            import wasmtime
        except ImportError:
            raise InputError(f"{path}: {missing_extra('wasm')}") from None
        self.rule = settings.rule
        self._settings = settings
        config = wasmtime.Config()
        config.consume_fuel = True
        config.wasm_threads = False
        self._engine = wasmtime.Engine(config)
        try:
            with open(path, "rb") as file:
                self._module = wasmtime.Module(self._engine, file.read().removeprefix(codecs.BOM_UTF8))
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}; check the path under `wasm` in the policy") from error
        except (wasmtime.WasmtimeError, ValueError) as error:
            raise InputError(f"{path}: not a WebAssembly module ({_cause(error)}); build it again") from error
        if wanted := [f"{entry.module}.{entry.name}" for entry in self._module.imports]:
            raise InputError(f"{path}: imports {wanted[0]}, and a module gets no imports; build it without WASI")
        exports = {entry.name: entry.type for entry in self._module.exports}
        for name, signature in _SIGNATURES.items():
            if _signature(exports.get(name)) != signature:
                raise InputError(f"{path}: does not export {name} ({signature}); see docs/reviewers.md")
        if not isinstance(exports.get("memory"), wasmtime.MemoryType):
            raise InputError(f'{path}: does not export "memory"; see docs/reviewers.md')

    def review(self, request: bytes) -> Answer:
        """Each call gets a new instance, so one leaves nothing behind for the next. Any failure refuses."""
        import wasmtime

        store = wasmtime.Store(self._engine)
        store.set_fuel(self._settings.fuel)
        store.set_limits(memory_size=byte_count(self._settings.memory), table_elements=100_000, tables=4, memories=1)
        try:
            exports = wasmtime.Instance(store, self._module, []).exports(store)
            return _ask(exports, store, request)
        except (wasmtime.Trap, wasmtime.WasmtimeError, ValueError) as error:
            return Answer("deny", f"The module failed: {_cause(error)}.")
        finally:
            store.close()


def _ask(exports: Any, store: Any, request: bytes) -> Answer:
    """Wasmtime gives integers as signed, and the ABI's are not."""
    memory = exports["memory"]
    address = exports["wardkeep_alloc"](store, len(request)) % 2**32
    if address + len(request) > memory.data_len(store):
        raise ValueError("it has no room for the call")
    memory.write(store, request, address)
    packed = exports["wardkeep_review"](store, address, len(request)) % 2**64
    start, length = divmod(packed, 2**32)
    if length > _MAX_ANSWER_BYTES or start + length > memory.data_len(store):
        raise ValueError("its answer is too long, or lies outside its memory")
    if not length:
        return Answer("allow")
    return msgspec.json.decode(memory.read(store, start, start + length), type=Answer)


def _signature(export: Any) -> str:
    """As in `_SIGNATURES`. What is not a function has neither side."""
    parameters = " ".join(map(str, getattr(export, "params", ())))
    results = " ".join(map(str, getattr(export, "results", ())))
    return f"{parameters} -> {results}"


def _cause(error: Exception) -> str:
    """One line of the message. Where Wasmtime gives a chain of causes, the root is its last line."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    if not lines:
        return type(error).__name__
    line = lines[-1] if "Caused by:" in lines else lines[0]
    return line[:200]
