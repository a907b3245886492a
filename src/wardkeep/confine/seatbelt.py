"""Spells a plan as a profile for macOS's `sandbox-exec`, in which the last rule that matches decides."""

from wardkeep.confine.plan import Access, Plan

PROGRAM = "/usr/bin/sandbox-exec"
_START = (
    "(version 1)",
    "(allow default)",
    "(deny file-write*)",
    '(allow file-write* (regex #"^/dev/(null|zero|tty|ptmx|ttys[0-9]+|fd/[0-9]+|dtracehelper)$"))',
    # Each of these has another process do the work, outside.
    "(deny appleevent-send lsopen job-creation)",
)
_OWN_SIGNALS_ONLY = ("(deny signal)", "(allow signal (target same-sandbox))")
_RULES: dict[Access, tuple[str, ...]] = {
    "write": ("(allow file-read* file-write* (subpath {}))",),
    "read": ("(allow file-read* (subpath {}))", "(deny file-write* (subpath {}))"),
    "hidden": (
        "(deny file-read-data file-write* (subpath {}))",
        "(deny network-outbound (remote unix-socket (subpath {})))",
    ),
}


def profile_for(plan: Plan) -> str:
    """Unlike a mount, a rule can protect a path that does not exist."""
    rules: dict[str, Access] = {**dict.fromkeys(plan.absent, "read"), **plan.rules}
    lines = [*_START]
    if not plan.may_signal:
        lines += _OWN_SIGNALS_ONLY
    for path in sorted(rules):
        if path not in plan.ajar:
            lines += [rule.format(_quoted(path)) for rule in _RULES[rules[path]]]
    for path in sorted(plan.opened):
        if not any(rule == path or rule.startswith(f"{path}/") for rule in rules):
            lines.append(f"(allow file-write* (subpath {_quoted(path)}))")
    lines += [f"(deny file-write-unlink (literal {_quoted(folder)}))" for folder in sorted(plan.pinned())]
    return "\n".join(lines) + "\n"


def _quoted(path: str) -> str:
    return '"' + path.replace("\\", "\\\\").replace('"', '\\"') + '"'
