"""The calls in a model's JavaScript, such as `await tools.exec_command({cmd: "ls"})`. The script is never run.

Literals, constants and loops over literal lists are followed. Any other value stays as its source text.
"""

import re
from dataclasses import dataclass
from typing import Any

import tree_sitter_javascript
from tree_sitter import Language, Node, Parser

from ingest.text import parse_json, spelled

JAVASCRIPT = Language(tree_sitter_javascript.language())
TOOLS = "tools"
FUNCTIONS = ("arrow_function", "function_expression", "function_declaration")
LOOP_METHODS = ("map", "forEach", "flatMap")
CHANGING_METHODS = ("push", "unshift", "splice", "pop", "shift", "reverse", "sort", "fill")
ESCAPE = re.compile(r"\\(?:u\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)
ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
# Loops and constants multiply a script, so the work on one is held to this many steps for each character.
STEPS_PER_CHARACTER = 20

Names = dict[str, Any]


@dataclass
class ScriptCall:
    name: str
    arguments: Any
    is_exact: bool  # false when only running the script would tell some argument


class _TooLong(Exception):
    pass


def tool_calls(source: str) -> tuple[list[ScriptCall], bool]:
    """The calls, and whether they are all that the script can make."""
    root = Parser(JAVASCRIPT).parse(source.encode(errors="replace")).root_node
    reader = _Reader(STEPS_PER_CHARACTER * len(source) + 1000)
    try:
        reader.visit(root, {})
    except (_TooLong, RecursionError):
        return reader.calls, False
    return reader.calls, reader.is_whole


class _Reader:
    def __init__(self, steps: int) -> None:
        self.steps = steps
        self.calls: list[ScriptCall] = []
        self.is_whole = True
        self.guesses = 0

    def visit(self, node: Node, names: Names) -> None:
        self._spend(1)
        if node.type == "call_expression":
            self._visit_call(node, names)
        elif node.type == "variable_declarator" and node.child_by_field_name("value"):
            self.visit(_field(node, "value"), names)
            self._bind(_field(node, "name"), _field(node, "value"), names)
        elif node.type == "for_in_statement" and _text(_field(node, "operator")) == "of":
            self._visit_loop(_field(node, "right"), _field(node, "left"), _field(node, "body"), names)
        elif node.type in FUNCTIONS:
            self.visit(_field(node, "body"), self._without(names, _parameters(node)))
        elif node.type in ("identifier", "shorthand_property_identifier") and _text(node) in (TOOLS, "eval"):
            self.is_whole = False  # under another name, a tool could be called anywhere
        else:
            self._visit_children(node, names)
            if node.type.endswith("assignment_expression"):
                names.pop(_root_name(_field(node, "left")), None)

    def _visit_children(self, node: Node, names: Names) -> None:
        for child in node.named_children:
            self.visit(child, names)

    def _visit_call(self, node: Node, names: Names) -> None:
        callee = _field(node, "function")
        given = _items(_field(node, "arguments"))
        owner, member = self._member(callee, names)
        if owner and member and _text(owner) == TOOLS:
            self._add(member, given, names)
        elif _text(callee) == "codex.tool" and given:
            self._add(spelled(self._value(given[0], names)), given[1:], names)
        elif owner and member in LOOP_METHODS and given and given[0].type in FUNCTIONS:
            self._visit_loop(owner, _parameters(given[0]), _field(given[0], "body"), names)
        else:
            self._visit_children(node, names)
            if owner and member in CHANGING_METHODS:
                names.pop(_root_name(owner), None)

    def _visit_loop(self, over: Node, variable: Node, body: Node, names: Names) -> None:
        self.visit(over, names)
        items = self._exact(over, names)
        if variable.type == "formal_parameters" and variable.named_children:
            variable = variable.named_children[0]
        if not isinstance(items, list) or not items or variable.type != "identifier":
            self.visit(body, self._without(names, variable))
            return
        for item in items:
            self.visit(body, self._without(names, variable) | {_text(variable): item})

    def _without(self, names: Names, pattern: Node) -> Names:
        """The names inside a body whose parameters hide some of them."""
        self._spend(len(names))
        hidden = set(re.findall(r"[\w$]+", _text(pattern)))
        return {name: value for name, value in names.items() if name not in hidden}

    def _add(self, name: str, given: list[Node], names: Names) -> None:
        for argument in given:
            self.visit(argument, names)
        guesses = self.guesses
        arguments = self._value(given[0], names) if given else None
        self.calls.append(ScriptCall(name, arguments, self.guesses == guesses))

    def _bind(self, name: Node, value: Node, names: Names) -> None:
        found = self._exact(value, names)
        # A name declared twice may be in two scopes, which are not told apart.
        if found is None or _text(name) in names:
            names.pop(_text(name), None)
        else:
            names[_text(name)] = found

    def _member(self, node: Node, names: Names) -> tuple[Node | None, str]:
        """The two sides of `a.b` or `a["b"]`."""
        if node.type == "member_expression":
            return _field(node, "object"), _text(_field(node, "property"))
        if node.type == "subscript_expression":
            key = self._exact(_field(node, "index"), names)
            return _field(node, "object"), key if isinstance(key, str) else ""
        return None, ""

    def _exact(self, node: Node, names: Names) -> Any:
        """The value, or None when it takes a guess."""
        guesses = self.guesses
        value = self._value(node, names)
        is_exact, self.guesses = self.guesses == guesses, guesses
        return value if is_exact else None

    def _value(self, node: Node, names: Names) -> Any:
        text = _text(node)
        self._spend(1)
        match node.type:
            case "string" | "template_string":
                return "".join(self._piece(child, names) for child in node.named_children)
            case "number" | "true" | "false" | "null":
                return parse_json(text.replace("_", ""))
            case "array":
                return [self._value(item, names) for item in _items(node)]
            case "object":
                return dict(self._pair(item, names) for item in _items(node))
            case "parenthesized_expression" if _items(node):
                return self._value(_items(node)[-1], names)
            case "identifier" | "shorthand_property_identifier" if text in names:
                self._spend(len(spelled(names[text])))
                return names[text]
            case "binary_expression" if _text(_field(node, "operator")) == "+":
                sides = [self._value(_field(node, side), names) for side in ("left", "right")]
                return "".join(map(spelled, sides))
            case "member_expression":
                owner = self._exact(_field(node, "object"), names)
                key = _text(_field(node, "property"))
                if isinstance(owner, dict) and key in owner:
                    return owner[key]
        self.guesses += 1
        self._spend(len(text))
        return f"${{{text}}}"

    def _piece(self, node: Node, names: Names) -> str:
        if node.type == "template_substitution" and _items(node):
            return spelled(self._value(_items(node)[0], names))
        text = _text(node)
        self._spend(len(text))
        return ESCAPE.sub(_unescaped, text) if node.type == "escape_sequence" else text

    def _pair(self, node: Node, names: Names) -> tuple[str, Any]:
        if node.type != "pair":
            return _text(node), self._value(node, names)
        key = _field(node, "key")
        name = _text(key) if key.type == "property_identifier" else spelled(self._value(key, names))
        return name, self._value(_field(node, "value"), names)

    def _spend(self, steps: int) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise _TooLong


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _field(node: Node, name: str) -> Node:
    """Broken syntax can lack any part, and the node's last child then stands in."""
    return node.child_by_field_name(name) or node.children[-1]


def _items(node: Node) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"]


def _parameters(function: Node) -> Node:
    return function.child_by_field_name("parameter") or _field(function, "parameters")


def _root_name(target: Node) -> str:
    """`a` of `a.b[c]`."""
    return re.split(r"[.[]", _text(target), maxsplit=1)[0]


def _unescaped(escape: re.Match[str]) -> str:
    digits = escape[1] or escape[2] or escape[3]
    return chr(int(digits, 16)) if digits else ESCAPED.get(escape[4], escape[4])
