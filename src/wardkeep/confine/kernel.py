"""The few Linux system calls that Python lacks. The door that starts each command loads this, so it imports little."""

import _ctypes
import posix
import sys

assert sys.platform != "win32"

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = 1
_PATH_BENEATH = 1
_SET_CHILD_SUBREAPER = 36
_SET_NO_NEW_PRIVS = 38
_O_PATH = 0o10000000


class _Long(_ctypes._SimpleCData):  # type: ignore[type-arg]
    _type_ = "l"


class _Function(_ctypes.CFuncPtr):
    """What `ctypes.CDLL` would make. Importing `ctypes` itself would add a third of Python's own start."""

    _flags_ = _ctypes.FUNCFLAG_CDECL | _ctypes.FUNCFLAG_USE_ERRNO
    _restype_ = _Long


def landlock_abi() -> int:
    """Zero where the kernel lacks Landlock, or has it turned off."""
    try:
        return _call("syscall", _CREATE_RULESET, 0, 0, _ASK_VERSION)
    except OSError:
        return 0


def restrict(handled: int, scopes: int, rules: "list[tuple[str, int]]") -> None:
    """Put this thread, and all that it starts, under a Landlock ruleset. Raises OSError if it cannot."""
    attributes = _packed(handled, 8) + _packed(0, 8) + _packed(scopes, 8)
    ruleset = _call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    for path, rights in rules:
        try:
            opened = posix.open(path, _O_PATH | posix.O_NOFOLLOW)
        except (FileNotFoundError, PermissionError):
            continue  # It has gone since the plan was made, or is out of reach anyway.
        _call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, _packed(rights, 8) + _packed(opened, 4), 0)
        posix.close(opened)
    _call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)
    posix.close(ruleset)


def adopt_orphans() -> None:
    """If a child ends before its own children, they become this process's."""
    _call("prctl", _SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def file_in_memory(content: bytes) -> int:
    descriptor = _call("memfd_create", b"wardkeep", 0)
    posix.write(descriptor, content)
    posix.lseek(descriptor, 0, 0)
    return descriptor


def _packed(number: int, size: int) -> bytes:
    return number.to_bytes(size, sys.byteorder)


def _call(name: str, *arguments: int | bytes) -> int:
    function = _Function(_ctypes.dlsym(_ctypes.dlopen(None), name))  # type: ignore[arg-type]
    result: int = function(*(_Long(one) if isinstance(one, int) else one for one in arguments))
    if result < 0:
        number = _ctypes.get_errno()
        raise OSError(number, posix.strerror(number))
    return result
