"""Code that loads data in a way that can run it, and YAML that counts on being loaded so."""

import ast
import re

from wardkeep.scan.collection import Collection
from wardkeep.scan.model import finding
from wardkeep.scan.python_tree import Module

_MODULES = ("pickle", "Pickle", "dill", "joblib", "marshal", "shelve", "yaml", "torch")
CLUE = rf"(?:{'|'.join(_MODULES)})(?:\.(?:load|unsafe_|open|decode|Unpickler)| import | as )|(?:read|allow)_pickle"

_DESERIALISERS = re.compile(
    r"(?:_?pickle|cPickle|cloudpickle|dill|joblib|marshal)\.(?:loads?|Unpickler)"
    r"|shelve\.open|jsonpickle\.decode|pandas\.read_pickle"
)
_IMPORT = re.compile(r"^[ \t]*+((?:from \S+ )?import (?:\([^)]*|.*))", re.MULTILINE)
_FUNCTION = re.compile(r"\n([ \t]*+)def .*+(?:\n(?:\1[ \t)].*+|(?=\r?\n)\r?))*+")
_SAFE_LOADERS = re.compile("Safe|Base")
_RUNS_CODE = re.compile(r":(?:os|subprocess|builtins|posix)\.|:(?:eval|exec)\b")
_PYTHON_TAG = re.compile(
    r"^[^#\n]*?((?:!!|!<tag:yaml.org,2002:)python/(object/apply|object|name|module)\S*)", re.MULTILINE
)


def read_python(found: Collection, path: str, text: str) -> None:
    try:
        module = Module(_relevant(text))
    except SyntaxError:
        module = Module(text)
    for call in module.calls:
        if rule := _fault(module, call):
            found.findings.append(finding(rule, found.place(path, call.lineno), ast.unparse(call)))


def read_yaml(found: Collection, path: str, text: str) -> None:
    for tag in _PYTHON_TAG.finditer(text):
        written, kind = tag[1], tag[2]
        if kind == "name":
            continue  # A tag that only names a function is how MkDocs and others are configured.
        runs_code = kind.startswith("object") and _RUNS_CODE.search(written)
        place = found.place(path, text.count("\n", 0, tag.start()) + 1)
        found.findings.append(finding("unsafe-yaml", place, written, "critical" if runs_code else "medium"))


def _relevant(text: str) -> str:
    """With the functions that name no loader emptied, and every line in its place. Parsing is most of a scan's time."""
    imports = (statement for statement in _IMPORT.findall(text) if any(name in statement for name in _MODULES))
    names = {*_MODULES, *re.findall(r"\w+", " ".join(imports))} - {"from", "import", "as"}
    uses = re.compile(rf"(?:{'|'.join(names)})(?:\.\w| *[(=]| import | as )")

    def emptied(function: re.Match[str]) -> str:
        code = function[0]
        if uses.search(code) or code.count('"""') % 2 or code.count("'''") % 2:
            return code
        return f"\n{function[1]}def _(): pass" + "\n" * (code.count("\n") - 1)

    return _FUNCTION.sub(emptied, text)


def _fault(module: Module, call: ast.Call) -> str:
    name = module.dotted(call.func)
    if name in ("yaml.load", "yaml.load_all"):
        if module.imports("ruamel") and not module.imports("yaml"):
            return ""  # It is ruamel's `yaml = YAML()`, which builds no objects.
        loader = module.given(call, "Loader", 1)
        own_class = module.classes.get(module.last(loader))
        bases = own_class.bases if own_class else [loader]
        return "" if any(_SAFE_LOADERS.search(module.last(base)) for base in bases) else "unsafe-yaml"
    if name.startswith("yaml.unsafe_load"):
        return "unsafe-yaml"
    unsafe = (
        _DESERIALISERS.fullmatch(name)
        or (name == "torch.load" and module.argument(call, "weights_only") is not True)
        or (name == "numpy.load" and module.argument(call, "allow_pickle") is True)
    )
    return "unsafe-deserialisation" if unsafe else ""
