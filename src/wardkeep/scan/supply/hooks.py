"""Code that runs without being called: on install, or as Python starts."""

import os
import re
from typing import Any

from wardkeep.documents.lenient import decode_json
from wardkeep.errors import InputError
from wardkeep.scan.conduct.trace import Source
from wardkeep.scan.model import RANK, Severity, finding, line_of
from wardkeep.scan.package.examiner import Examiner, Occasion
from wardkeep.scan.package.layout import Package

_NPM_HOOKS = ("preinstall", "install", "postinstall", "prepare", "preprepare", "postprepare", "prepublish")
# What setuptools, virtualenv and editable installs write. Each is matched whole, so nothing can ride along.
_USUAL_PTH = re.compile(
    r"import (?:_virtualenv|pywin32_bootstrap|_editable_impl_\w+)"
    r"|import (__editable__\w+); \1\.install\(\)"
    r"|import os; var = 'SETUPTOOLS_USE_DISTUTILS'; enabled = os\.environ\.get\(var, '\w+'\) == 'local';"
    r" enabled and __import__\('_distutils_hack'\)\.add_shim\(\);"
)
_REACHES_OUT = re.compile(r"\b(?:subprocess|os\.system|popen|socket|urllib|requests)\b", re.IGNORECASE)


def manifest_of(text: str) -> dict[str, Any]:
    try:
        manifest = decode_json(text.encode())
    except ValueError as error:
        raise InputError(f"not valid JSON ({error})") from error
    return manifest if isinstance(manifest, dict) else {}


def read_package(examiner: Examiner, package: Package, path: str, text: str) -> None:
    scripts = manifest_of(text).get("scripts")
    if not isinstance(scripts, dict):
        return
    occasion = Occasion(package, "install-hook", "unattended", os.path.dirname(path))
    for name in _NPM_HOOKS:
        if isinstance(code := scripts.get(name), str):
            line = line_of(text, f'"{name}"')
            examiner.found.note_ability(package.folder, "runs", f"on install: {code}", examiner.found.place(path, line))
            examiner.examine_command(Source(path, line, "shell", code), occasion)


def read_setup(examiner: Examiner, package: Package, path: str, _: str) -> None:
    examiner.examine_file(path, Occasion(package, "install-hook", "unattended", os.path.dirname(path)), "python")


def read_pth(examiner: Examiner, package: Package, path: str, text: str) -> None:
    occasion = Occasion(package, "executable-pth", "unattended", os.path.dirname(path))
    for number, line in enumerate(text.splitlines(), 1):
        # `site` runs exactly the lines that start like this.
        if not line.startswith(("import ", "import\t")) or _USUAL_PTH.fullmatch(line.strip()):
            continue
        severity: Severity = "high" if _REACHES_OUT.search(line) else "medium"
        harms = examiner.examine(Source(path, number, "python", line), occasion).harms
        if any(RANK[harm.severity] >= RANK[severity] for harm in harms):
            examiner.report(harms, occasion)
        else:
            place = examiner.found.place(path, number)
            examiner.found.findings.append(finding("executable-pth", place, line, severity))
