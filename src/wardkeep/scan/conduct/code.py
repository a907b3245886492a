"""Carries values through a program's own functions, fields and imports, where the gate reads each function apart.

A function is read again for each set of arguments that could matter, and once with unknown ones if nothing calls it.
That last reading is what reaches an MCP tool's handler. Functions and fields go by their bare names, so two classes
with a method of one name are not told apart.
"""

import os
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, MutableMapping
from functools import cache, lru_cache
from itertools import repeat
from typing import ClassVar, NamedTuple, cast

import tree_sitter
from tree_sitter import Node

from wardkeep import slashpath
from wardkeep.effects.code.calls import HANDLE, Value, flat
from wardkeep.effects.code.syntax_tree import MAX_CODE_BYTES, Evaluator, text_of
from wardkeep.effects.env import UNKNOWN
from wardkeep.effects.shell.command import Command
from wardkeep.effects.shell.values import carries_secret, derived, is_known, passed_on, taint
from wardkeep.scan.conduct.library import DeepLibrary, picked
from wardkeep.scan.conduct.machine import HOME
from wardkeep.scan.conduct.trace import Source
from wardkeep.scan.conduct.watching import trace_of

Scope = MutableMapping[str, Value]

_MAX_CALL_DEPTH = 6
"""A secret is followed deeper."""
_MAX_NESTING = 150
_MAX_NESTING_OF_IMPORT = 40
_MAX_READINGS = 6
"""Of one function, in one program."""
_MOST_CALLBACK_ARGUMENTS = 3
_FALLBACKS = frozenset({"except_clause", "catch_clause", "else_clause", "elif_clause"})
_MAX_MODULES = 300
_NOTHING_MATTERS = ""
_INSTANCE = f"{UNKNOWN}instance"
_WITH_DEFAULT_OR_TYPE = ("typed_parameter", "default_parameter", "typed_default_parameter", "assignment_pattern")
_ADDING = ("append", "extend", "update", "add", "push", "set", "insert", "write", "writestr")


class _Function(NamedTuple):
    node: Node
    scope: Scope


class Program:
    """What the modules of one program share."""

    def __init__(self, command: Command) -> None:
        self.command = command
        self.modules: dict[str, Module] = {}
        self.depth = 0


@cache
def _grammar(module: type["Module"]) -> tuple[tree_sitter.Language, tree_sitter.Query]:
    language = tree_sitter.Language(module.grammar())
    return language, tree_sitter.Query(language, module.definitions)


@cache
def _method_for(module: type["Module"], node_type: str) -> Callable[["Module", Node], Value | None] | None:
    return getattr(module, f"_{node_type}", None)


@lru_cache(maxsize=64)
def _parsed(module: type["Module"], code: str) -> tuple[Node, list[tuple[str, Node]]]:
    """The tree, and the functions that have a name."""
    language, query = _grammar(module)
    root = tree_sitter.Parser(language).parse(code.encode(errors="replace")).root_node
    matches = (match for _, match in tree_sitter.QueryCursor(query).matches(root))
    return root, [(text_of(match["name"][0]), match["function"][0]) for match in matches]


class Module(Evaluator):
    """One file. A subclass gives what differs between languages, in methods that are named for the grammar's nodes."""

    definitions: ClassVar[str]
    """A query for the functions that have a name."""
    own_object: ClassVar[str]

    def __init__(self, program: Program, source: Source) -> None:
        command = program.command.with_variables({"BASH_SOURCE": source.file})
        super().__init__(command)
        self.library = DeepLibrary(command, self.language)
        self.program = program
        self.source = source
        self.trace = trace_of(command)
        self.fields: dict[str, Value] = {}
        self.imported: dict[str, Module] = {}
        """The package's own modules, by the name that each is imported as."""
        self._globals: Scope = ChainMap()
        self._use_scope(self._globals)
        self._functions: dict[str, _Function] = {}
        self._named: dict[int, str] = {}
        self._readings: dict[int, dict[str, Value]] = {}
        self._returned: list[Value] = []
        self._top_level: list[_Function] = []
        self._was_followed_before = False
        """Whether another program has followed this file whole, so that only what this one passes to it is new."""

    @staticmethod
    def grammar() -> object:
        raise NotImplementedError

    def files_for(self, name: str) -> Iterator[str]:
        """Where the module that is imported under this name could be."""
        raise NotImplementedError

    def given_to(self, call: Node) -> tuple[list[Value], dict[str, Value]]:
        raise NotImplementedError

    def follow(self, *, is_imported: bool = False) -> None:
        self._was_followed_before = is_imported and self.source.file in self.trace.learnt.files
        root, functions = _parsed(type(self), self.parsable())
        self.program.modules[self.source.file] = self
        self.trace.modules.add(self.source.file)
        for name, function in functions:
            self._named[function.id] = name
            self._functions[name] = _Function(function, self._globals)
        with self.trace.inside(self.source):
            self.value(root)
        if self._was_followed_before:
            return
        for waiting in self._top_level:
            self._read(waiting, [], {})

    def value(self, node: Node | None) -> Value:
        """As the gate's, but quicker on a large file, and it says so when code is nested too deeply to follow."""
        if node is None:
            return UNKNOWN
        if self._depth > _MAX_NESTING:
            self.trace.unread[self.source.file] = "too many levels of nesting"
            return UNKNOWN
        self._depth += 1
        if method := _method_for(type(self), node.type):
            value = method(self, node)
        elif node.named_child_count:
            value = derived(*[flat(self.value(child)) for child in node.named_children])
        else:
            value = UNKNOWN
        self._depth -= 1
        if value is None:
            return UNKNOWN
        return value if len(value) <= MAX_CODE_BYTES else derived(flat(value))

    def parsable(self) -> str:
        return self.source.code

    def import_own(self, name: str, known_as: str) -> None:
        """Follows an import, if it names one of the package's own files."""
        machine = self.trace.env.machine
        key = slashpath.dirname(self.source.file), self.language, name
        imports = self.trace.learnt.imports
        if key not in imports:
            paths = (machine.real_path(path) for path in self.files_for(name) if os.path.isfile(path))
            imports[key] = next((path for path in paths if machine.type_of(path) == "file"), "")
        if not (path := imports[key]):
            return
        if path not in self.program.modules:
            code = machine.text_of(path)
            if code is None or len(self.program.modules) >= _MAX_MODULES or self._depth > _MAX_NESTING_OF_IMPORT:
                self.trace.scripts.setdefault(path, None)
                return
            module = type(self)(self.program, Source(path, 1, self.source.language, code))
            with self.trace.budget.layer(path):
                module.follow(is_imported=True)
        self.imported[known_as] = self.program.modules[path]

    def define(self, node: Node) -> None:
        """A function at the top waits until the file's constants are known. One inside another is read in place."""
        function = _Function(node, self.values)
        if name := self._named.get(node.id):
            self._functions[name] = function
        if self.values is self._globals:
            self._top_level.append(function)
        else:
            self._read(function, [], {})

    def call_own(self, call: Node, name: str) -> Value | None:
        """None if it is not a call of one of the package's own functions."""
        self.trace.offset = call.start_point[0]
        if not (found := self._function_called(name)):
            return self._instance_of(call, name)
        module, function = found
        arguments, named = self.given_to(call)
        return module._read(function, arguments, named)

    def note_return(self, node: Node) -> None:
        self._returned += [self.value(child) for child in node.named_children]

    def note_addition(self, name: str, result: Value) -> None:
        """`found.append(key)` makes `found` as secret as the key."""
        owner, _, method = name.rpartition(".")
        if method in _ADDING and carries_secret(flat(result)):
            self._taint(owner, result)

    def member(self, name: str) -> Value | None:
        """A field of the object at hand, or a constant of one of the package's modules."""
        owner, _, field = name.rpartition(".")
        if owner == self.own_object:
            return self.fields.get(field)
        if module := self.imported.get(owner):
            return module._globals.get(field)
        return None

    def part_of(self, whole: Value, key: str) -> Value:
        """A field of a secret is one value of it. The path of a session's transcript stands for the whole session."""
        if isinstance(whole, str) and whole.startswith(HANDLE):
            return whole
        if key == "transcript_path":
            return derived(flat(whole))
        return picked(flat(whole))

    def bind(self, target: Node | None, value: Value) -> None:
        if target is None or target.type not in ("attribute", "member_expression", "subscript", "subscript_expression"):
            self._bind_names(target, value)
            return
        owner, _, field = self.dotted(target).rpartition(".")
        if owner != self.own_object:
            self._taint(self.dotted(target.named_child(0)), value)
        elif not taint(flat(self.fields.get(field, ""))):
            self.fields[field] = value

    def call_back(self, callback: Node, given: Value) -> None:
        """A function that is handed to a library is taken to be called with what the library had."""
        function = self._functions.get(text_of(callback)) if callback.type == "identifier" else None
        if callback.child_by_field_name("body"):
            function = _Function(callback, self.values)
        if function and _what_matters(given):
            self._read(function, list(repeat(given, _MOST_CALLBACK_ARGUMENTS)), {})

    def table_of(self, values: list[Value]) -> Value:
        """A dictionary or an object. One of paths is looped over as a list is; others keep the secrets in them."""
        texts = list(map(flat, values))
        if texts and all(is_known(text) and text.startswith(("~/", HOME)) for text in texts):
            return texts
        return passed_on(*texts)

    def assign_outer(self, name: str) -> None:
        """An assignment to a variable of an enclosing function outlives the inner one, if it carries a mark."""
        inner, *outer = cast(ChainMap[str, Value], self.values).maps
        if name in inner and taint(flat(inner[name])):
            for scope in outer:
                if name in scope:
                    scope[name] = inner[name]
                    return

    def _bind_names(self, target: Node | None, value: Value) -> None:
        if target and target.type == "identifier":
            name = text_of(target)
            # Both branches are read in turn, and what a fallback puts in a variable must not hide the secret.
            if carries_secret(flat(self.values.get(name, ""))) and _is_in_fallback(target):
                value = derived(flat(self.values[name]), flat(value))
            self.values[name] = value
        elif target and target.type == "pattern_list" and isinstance(value, str) and is_known(value):
            self.values.update(dict.fromkeys(map(text_of, target.named_children), value))
        else:
            super().bind(target, value)

    def _identifier(self, node: Node) -> Value:
        name = text_of(node)
        if name in self.names and (value := self.member(self.names[name])) is not None:
            return value
        return super()._identifier(node)

    def _taint(self, name: str, value: Value) -> None:
        if not (marks := taint(flat(value))):
            return
        owner, _, field = name.rpartition(".")
        if owner == self.own_object:
            self.fields[field] = derived(flat(self.fields.get(field, "")), marks)
        elif name in self.values and not flat(self.values[name]).startswith(HANDLE):
            self.values[name] = derived(flat(self.values[name]), marks)

    def _function_called(self, name: str) -> "tuple[Module, _Function] | None":
        owner, _, bare = name.rpartition(".")
        if owner in ("", self.own_object):
            modules: Iterable[Module] = [self]
        elif owner in self.imported:
            modules = [self.imported[owner]]
        elif str(self.values.get(owner, "")).startswith(_INSTANCE):
            modules = [self, *self.imported.values()]
        else:
            return None
        return next(((module, module._functions[bare]) for module in modules if bare in module._functions), None)

    def _instance_of(self, call: Node, name: str) -> Value | None:
        """The value of a call that makes an object of one of the package's own classes."""
        owner, _, bare = name.rpartition(".")
        module = self.imported.get(owner, self)
        if not (bare[:1].isupper() and f"class {bare}" in module.source.code):
            return None
        arguments, named = self.given_to(call)
        for maker in ("__init__", "constructor"):
            if maker in module._functions:
                module._read(module._functions[maker], arguments, named)
        return _INSTANCE + taint(*map(flat, (*arguments, *named.values())))

    def _read(self, function: _Function, arguments: list[Value], named: dict[str, Value]) -> Value:
        """What the function returns for these arguments. Its body is read only if no like call has been."""
        readings = self._readings.setdefault(function.node.id, {})
        if len(readings) >= _MAX_READINGS or self.program.depth >= _MAX_CALL_DEPTH:
            # From here on only the marks of the arguments tell one reading from another, and there are few of those.
            arguments = [derived(flat(value)) for value in arguments]
            named = {name: derived(flat(value)) for name, value in named.items()}
        mattering = [_what_matters(value) for value in (*arguments, *named.values())]
        key = repr(mattering) if any(mattering) else _NOTHING_MATTERS
        if key in readings:
            return readings[key]
        identity = self.source.file, function.node.start_byte
        is_as_before = (
            self._was_followed_before and key == _NOTHING_MATTERS and not taint(*map(flat, self.fields.values()))
        )
        if is_as_before and identity in self.trace.learnt.plain_functions:
            return UNKNOWN
        if self.program.depth >= _MAX_CALL_DEPTH and not carries_secret(*mattering):
            return derived(*mattering)
        readings[key] = UNKNOWN  # A function that calls itself gets this.
        readings[key] = self._read_body(function, arguments, named)
        if is_as_before and not _what_matters(readings[key]):
            self.trace.learnt.plain_functions.add(identity)
        return readings[key]

    def _read_body(self, function: _Function, arguments: list[Value], named: dict[str, Value]) -> Value:
        outer = self.values, self._returned, self._depth
        self._use_scope(ChainMap({}, *cast(ChainMap[str, Value], function.scope).maps))
        self._returned, self._depth = [], self._depth // 2
        self.program.depth += 1
        with self.trace.inside(self.source):
            self.trace.budget.spend(1 + (function.node.end_byte - function.node.start_byte) // 500)
            self._bind_parameters(function.node, arguments, named)
            body = function.node.child_by_field_name("body")
            value = self.value(body)
        returned = self._returned if body and body.type in ("block", "statement_block") else [value]
        self.program.depth -= 1
        self.values, self._returned, self._depth = outer
        return _any_of(returned)

    def _bind_parameters(self, function: Node, arguments: list[Value], named: dict[str, Value]) -> None:
        listed = function.child_by_field_name("parameters")
        parameters = listed.named_children if listed else function.children_by_field_name("parameter")
        waiting = iter(arguments)
        for parameter in parameters:
            if parameter.type == "comment" or text_of(parameter) in ("self", "cls"):
                continue
            target = parameter
            if parameter.type in _WITH_DEFAULT_OR_TYPE:
                target = parameter.named_children[0]
            self.bind(target, named.get(text_of(target)) or next(waiting, UNKNOWN))

    def _use_scope(self, scope: Scope) -> None:
        self.values = cast(dict[str, Value], scope)

    def scoped(self, parameters: Iterable[Node], body: Node | None, given: Value = UNKNOWN) -> Value:
        outer = self.values
        self._use_scope(ChainMap({}, *cast(ChainMap[str, Value], outer).maps))
        for parameter in parameters:
            self.bind(parameter, given)
        value = self.value(body)
        self.values = outer
        return value


def _is_in_fallback(node: Node) -> bool:
    above = node.parent
    while above and above.type not in ("block", "statement_block", "else_clause"):
        above = above.parent
    if above is None or above.parent is None:
        return False
    return not _FALLBACKS.isdisjoint((above.type, above.parent.type))


def arguments_of(call: Node) -> list[Node]:
    listed = call.child_by_field_name("arguments")
    if listed is None:
        return []
    return [argument for argument in listed.named_children if argument.type != "comment"]


def _what_matters(value: Value) -> str:
    """What of an argument could change what a function does: a mark, a path, an address or a command."""
    text = value if isinstance(value, str) else " ".join(value)
    return text if "/" in text or text.startswith(".") else taint(text)


def _any_of(values: list[Value]) -> Value:
    """One value that stands for all that a function may return: it has all their marks, or else is the last path."""
    if len(values) == 1:
        return values[0]
    marks = taint(*map(flat, values))
    paths = [value for value in values if isinstance(value, str) and "/" in value and is_known(value)]
    return paths[-1] if paths and not marks else UNKNOWN + marks
