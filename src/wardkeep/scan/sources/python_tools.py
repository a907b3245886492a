"""Tools defined in Python for OpenAI, LangChain, CrewAI and FastMCP, read from the syntax tree."""

import ast
from collections.abc import Iterator
from itertools import repeat
from typing import Any

from wardkeep.model import ToolDefinition
from wardkeep.scan.collection import Collection
from wardkeep.scan.model import Declared, Mount, Power
from wardkeep.scan.python_tree import Function, Module
from wardkeep.scan.sources.listings import definition_of

CLUE = (
    r"@[\w.]*tool\b|tool as |add_tool|\.mount\(|\.import_server\(|\.tool\(|Tool[(.,)]"
    r"""|["'](?:parameters|input_?[sS]chema)["']: *[\w{]"""
)

_DECORATORS = ("tool", "function_tool", "beta_tool")
_MAKERS = ("Tool", "StructuredTool", "FunctionTool", "from_function", "add_tool")
_TYPES = {"str": "string", "int": "integer", "float": "number", "bool": "boolean", "dict": "object"}
_DEEDS: dict[Power, tuple[str, ...]] = {
    "runs-code": ("eval", "exec", "os.system", "os.popen"),
    "irreversible": ("os.remove", "os.unlink", "os.rmdir", "shutil.rmtree"),
    "writes-files": ("os.rename", "os.replace", "shutil.move", "shutil.copy"),
    "way-out": ("requests.post", "requests.put", "httpx.post", "httpx.put", "smtplib.SMTP"),
}

_Found = tuple[ToolDefinition | None, Function | None]


def read(found: Collection, path: str, text: str) -> None:
    module = Module(text)
    servers = _servers(module)
    usual = next(iter(servers.values()), found.stem(path))
    found.mounts += _mounts(module, servers, found.place(path).file)
    for node in module.nodes:
        for definition, function in _tools_at(module, node):
            place = found.place(path, getattr(node, "lineno", 1))
            if not definition:
                found.skip(path, f"line {place.line}: a tool whose name is made at run time")
                continue
            does = tuple(_deeds(module, function)) if function else ()
            server = servers.get(_owner_of(node), usual)
            found.declared.append(Declared(server, definition, place, does=does, made_in=place.file))


def _servers(module: Module) -> dict[str, str]:
    """Each server's own name, by the variable that holds it."""
    servers = {}
    for variable, value in module.assignments(node for node in module.nodes if isinstance(node, ast.stmt)):
        if isinstance(value, ast.Call) and module.last(value.func) in ("FastMCP", "MCPServer", "Server"):
            name = module.argument(value, "name", 0)
            servers[variable] = name if isinstance(name, str) else variable
    return servers


def _owner_of(node: ast.AST) -> str:
    """The variable in `@variable.tool`."""
    decorators = node.decorator_list if isinstance(node, Function) else []
    return next((ast.unparse(decorator).partition(".")[0] for decorator in decorators), "")


def _mounts(module: Module, servers: dict[str, str], file: str) -> Iterator[Mount]:
    """FastMCP has taken the prefix first, second and by name."""
    for call in module.calls:
        outer, _, method = module.dotted(call.func).rpartition(".")
        if method not in ("mount", "import_server") or outer not in servers:
            continue
        given = [*call.args, *(word.value for word in call.keywords if word.arg in ("server", "prefix", "namespace"))]
        prefix = next((text for text in map(module.value, given) if isinstance(text, str)), "")
        for inner in (module.dotted(node) for node in given if module.value(node) is None):
            if inner in servers:
                yield Mount(file, servers[inner], file, servers[outer], prefix)
            elif "." in inner:
                imported = inner.rpartition(".")[0].removeprefix("None.").replace(".", "/")
                yield Mount(f"{imported}.py", "", file, servers[outer], prefix)


def _tools_at(module: Module, node: ast.AST) -> Iterator[_Found]:
    if isinstance(node, Function):
        for decorator in node.decorator_list:
            call = decorator if isinstance(decorator, ast.Call) else ast.Call(decorator, [], [])
            if module.last(call.func) in _DECORATORS:
                yield _from_call(module, call, node), node
    elif isinstance(node, ast.ClassDef) and any(module.last(base) == "BaseTool" for base in node.bases):
        yield from _from_class(module, node)
    elif isinstance(node, ast.Call) and isinstance(node.func, ast.Call) and module.last(node.func.func) in _DECORATORS:
        # A decorator that is applied by hand: `mcp.tool()(refund)`.
        function = module.functions.get(module.last(node.args[0])) if node.args else None
        yield _from_call(module, node.func, function), function
    elif isinstance(node, ast.Call) and module.last(node.func) in _MAKERS:
        given = [*node.args, *(word.value for word in node.keywords if word.arg in ("func", "fn", "coroutine"))]
        function = next((module.functions[name] for name in map(module.last, given) if name in module.functions), None)
        if function or any(word.arg == "description" for word in node.keywords):
            yield _from_call(module, node, function), function
    elif isinstance(node, ast.Dict):
        keys = {key.value for key in node.keys if isinstance(key, ast.Constant)}
        if {"name", "description"} <= keys and keys & {"parameters", "input_schema", "inputSchema"}:
            definition = definition_of(module.value(node))
            yield definition, module.functions.get(definition.name) if definition else None


def _from_call(module: Module, call: ast.Call, function: Function | None) -> ToolDefinition | None:
    def given(*names: str) -> Any:
        return next(filter(None, (module.argument(call, name) for name in names)), None)

    name = given("name_override") or module.argument(call, "name", 0)
    model = next((word.value for word in call.keywords if word.arg in ("args_schema", "inputSchema")), None)
    # As in `inputSchema=Arguments.model_json_schema()`.
    if isinstance(model, ast.Call) and isinstance(model.func, ast.Attribute):
        model = model.func.value
    return definition_of({
        "name": name if isinstance(name, str) else function and function.name,
        "description": given("description", "description_override") or (function and ast.get_docstring(function)),
        "inputSchema": given("inputSchema", "input_schema", "params_json_schema") or _schema(module, model, function),
        "annotations": given("annotations"),
    })  # fmt: skip


def _from_class(module: Module, node: ast.ClassDef) -> Iterator[_Found]:
    fields = dict(module.assignments(node.body))
    run = next((item for item in node.body if isinstance(item, Function) and item.name in ("_run", "_arun")), None)
    if "name" in fields:  # Without one, it is a base for other tools.
        entry = {key: module.value(fields.get(key)) for key in ("name", "description")}
        yield definition_of(entry | {"inputSchema": _schema(module, fields.get("args_schema"), run)}), run


def _schema(module: Module, model: ast.expr | None, function: Function | None) -> dict[str, Any]:
    parameters: list[tuple[str, ast.expr | None, ast.expr | None]] = []
    if model and (declared := module.classes.get(module.last(model))):
        fields = (item for item in declared.body if isinstance(item, ast.AnnAssign))
        parameters = [(module.last(field.target), field.annotation, field.value) for field in fields]
    elif function:
        plain = function.args.args
        # The defaults are those of the last parameters.
        defaults = [*repeat(None, len(plain)), *function.args.defaults][len(function.args.defaults) :]
        pairs = zip((*plain, *function.args.kwonlyargs), (*defaults, *function.args.kw_defaults), strict=True)
        parameters = [(word.arg, word.annotation, default) for word, default in pairs if word.arg != "self"]
    return {"properties": {name: _property(module, hint, default) for name, hint, default in parameters}}


def _property(module: Module, hint: ast.expr | None, default: ast.expr | None) -> dict[str, Any]:
    nodes = [node for part in (hint, default) if part for node in ast.walk(part)]
    texts = [node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)]
    if isinstance(hint, ast.Subscript) and module.last(hint.value) == "Literal":
        return {"enum": texts}
    return {"type": _TYPES.get(module.last(hint), "string"), "description": " ".join(texts)}


def _deeds(module: Module, function: Function) -> Iterator[tuple[Power, str]]:
    for call in (node for node in ast.walk(function) if isinstance(node, ast.Call)):
        name = module.dotted(call.func)
        powers = [power for power, names in _DEEDS.items() if name in names]
        if name.startswith("subprocess.") and module.argument(call, "shell") is True:
            powers = ["runs-code"]
        elif _writes_a_file(module, call):
            powers = ["writes-files"]
        yield from ((power, f"calls {name.lstrip('.')} on line {call.lineno}") for power in powers)


def _writes_a_file(module: Module, call: ast.Call) -> bool:
    name = module.dotted(call.func)
    if name == "open":
        mode = str(module.argument(call, "mode", 1) or "")
        return any(letter in mode for letter in "wax+")
    return name.endswith((".write_text", ".write_bytes"))
