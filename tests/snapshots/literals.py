"""Finds the string literals that can reach an expression in the source.

Error codes, log actions and flag kinds are passed as arguments, and no registry lists them. They
are traced backwards from where they are stored, so renaming a function or a module changes nothing.
"""

import ast
import itertools
import re
from collections import defaultdict

# `*` stands for a part of an f-string that is computed at run time.
IDENTIFIER = re.compile(r"[a-z0-9_*]+")


class SourceIndex:
    def __init__(self, paths):
        self.nodes = []
        self.parents = {}
        self.calls_by_name = defaultdict(list)
        for path in paths:
            for node in ast.walk(ast.parse(path.read_text())):
                self.nodes.append(node)
                self.parents.update(dict.fromkeys(ast.iter_child_nodes(node), node))
                if isinstance(node, ast.Call):
                    self.calls_by_name[self._get_callee_name(node)].append(node)

    def find_stored_values(self, key, sibling_key):
        """The literals stored as `key` by a dict or a call that also sets `sibling_key`."""
        expressions = []
        for node in self.nodes:
            match node:
                case ast.Dict(keys, values):
                    names = [getattr(name, "value", None) for name in keys]
                    entries = dict(zip(names, values, strict=True))
                case ast.Call(keywords=keywords):
                    entries = {keyword.arg: keyword.value for keyword in keywords}
                case _:
                    continue
            if key in entries and sibling_key in entries:
                expressions.append(entries[key])
        return self._resolve_all(expressions)

    def find_error_codes(self):
        """The literals passed after an HTTP error status."""
        expressions = []
        for node in self.nodes:
            match node:
                case ast.Call(args=[ast.Constant(int(status)), code, *_]) if 400 <= status < 600:
                    expressions.append(code)
                case ast.Call(args=[ast.Name(name), code, _, _]) if "status" in name:
                    expressions.append(code)
        return self._resolve_all(expressions)

    def _resolve_all(self, expressions):
        visited = set()
        values = {value for node in expressions for value in self._resolve(node, visited)}
        return {value for value in values if IDENTIFIER.fullmatch(value)}

    def _resolve(self, node, visited):
        if node in visited:
            return
        visited.add(node)
        match node:
            case ast.Constant(str(value)):
                yield value
            case ast.JoinedStr(parts):
                choices = [set(self._resolve(part, set(visited))) or {"*"} for part in parts]
                yield from map("".join, itertools.product(*choices))
            case _:
                for source in self._list_sources(node):
                    yield from self._resolve(source, visited)

    def _list_sources(self, node):
        """The expressions whose value `node` can have."""
        match node:
            case ast.IfExp(_, body, orelse):
                return [body, orelse]
            case ast.BoolOp(_, values) | ast.Dict(_, values):
                return values
            case ast.Subscript(value) | ast.FormattedValue(value):
                return [value]
            case ast.Name(name):
                for scope in self._list_scopes(node):
                    sources = self._list_arguments(scope, name) + self._list_assigned(scope, name)
                    if sources:
                        return sources
        return []

    def _list_scopes(self, node):
        scopes = []
        while node := self.parents.get(node):
            if isinstance(node, ast.FunctionDef | ast.Module):
                scopes.append(node)
        return scopes

    def _list_arguments(self, function, name):
        """What the callers of `function` pass for its parameter `name`."""
        if not isinstance(function, ast.FunctionDef):
            return []
        positional = [arg.arg for arg in function.args.args if arg.arg not in ("self", "cls")]
        if name not in [*positional, *(arg.arg for arg in function.args.kwonlyargs)]:
            return []
        callee = self.parents[function].name if function.name == "__init__" else function.name
        module = self._list_scopes(function)[-1]
        required = positional[: len(positional) - len(function.args.defaults)]
        arguments = []
        for call in self.calls_by_name[callee]:
            if callee.startswith("_") and self._list_scopes(call)[-1] is not module:
                continue
            bound = dict(zip(positional, call.args, strict=False))
            bound |= {keyword.arg: keyword.value for keyword in call.keywords}
            # Otherwise the call is to another function with the same name.
            if name in bound and (None in bound or bound.keys() >= set(required)):
                arguments.append(bound[name])
        return arguments

    def _list_assigned(self, scope, name):
        """What assignments and `for` loops in `scope` bind to `name`."""
        values = []
        for node in scope.body if isinstance(scope, ast.Module) else ast.walk(scope):
            match node:
                case ast.Assign([target], value) | ast.AnnAssign(target, _, value):
                    values += self._unpack(target, value, name)
                case ast.For(target, iterable) if name in _list_names(target):
                    for sequence in [iterable, *self._list_sources(iterable)]:
                        for item in getattr(sequence, "elts", ()):
                            values += self._unpack(target, item, name)
        return values

    def _unpack(self, target, value, name):
        match target, value:
            case ast.Name(identifier), _ if identifier == name:
                return [value]
            case ast.Tuple(targets), ast.Tuple(items):
                pairs = zip(targets, items, strict=False)
                return [result for pair in pairs for result in self._unpack(*pair, name)]
            case ast.Tuple(), ast.IfExp(_, body, orelse):
                return self._unpack(target, body, name) + self._unpack(target, orelse, name)
        return []

    @staticmethod
    def _get_callee_name(call):
        return getattr(call.func, "attr", None) or getattr(call.func, "id", None)


def _list_names(target):
    return [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]
