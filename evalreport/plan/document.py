"""YAML text to plain data that remembers its lines. Scalars stay text, so a model named `NO` keeps its name."""

from dataclasses import dataclass, field
from typing import Any, NoReturn, TypeAlias

import yaml

from evalreport.errors import ConfigError, Problem

MAX_BYTES = 1_000_000
MAX_DEPTH = 32
MAX_NODES = 100_000

Location: TypeAlias = tuple[str | int, ...]

_NULLS = ("", "~", "null", "Null", "NULL")
_TOO_LARGE = f"the config has more than {MAX_NODES:,} values once its aliases are expanded, which is the limit"
_TOO_DEEP = f"the config is nested more than {MAX_DEPTH} levels deep, which is the limit"
_QUOTE_PLACEHOLDER = 'YAML reads a value that starts with a brace as a mapping. Put it in quotes: "{model}".'


@dataclass
class Document:
    name: str
    data: Any = None
    lines: dict[Location, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def where(self, location: Location) -> str:
        """The line of the key at this location, or of its nearest parent."""
        for length in range(len(location), 0, -1):
            if location[:length] in self.lines:
                return self.at(self.lines[location[:length]])
        return self.name

    def at(self, line: int) -> str:
        return f"{self.name}, line {line}"


def parse(text: str, name: str) -> Document:
    document = Document(name)
    try:
        _check_size(text, document)
        root = yaml.compose(text, Loader=_LOADER)
    except yaml.YAMLError as error:
        raise ConfigError(_syntax_problem(error, text, document)) from None
    if root is None:
        raise ConfigError(Problem("the config is empty", name, "`evalreport init FILE...` writes one from your data."))
    document.data = _Builder(document).build(root, (), 0)
    return document


_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def _check_size(text: str, document: Document) -> None:
    """Composing recurses, so the limits are applied to the flat stream of events first."""
    depth = nodes = 0
    for event in yaml.parse(text, Loader=_LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        nodes += isinstance(event, yaml.NodeEvent)
        if depth > MAX_DEPTH or nodes > 2 * MAX_NODES:
            raise ConfigError(Problem(_TOO_DEEP if depth > MAX_DEPTH else _TOO_LARGE, document.name))


def _syntax_problem(error: yaml.YAMLError, text: str, document: Document) -> Problem:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        cause = str(error).splitlines()[0]
        return Problem(f"this is not YAML text: {cause}", document.name, "Save the config as plain UTF-8 text.")
    number = error.problem_mark.line
    line = "".join(text.splitlines()[number : number + 1])
    where = document.at(number + 1)
    if "nesting depth" in str(error.problem):  # the parser's own limit, met while it looks ahead
        return Problem(_TOO_DEEP, where)
    if "\t" in line[: len(line) - len(line.lstrip())]:
        return Problem("this line is indented with a tab", where, "Indent with spaces.")
    if (invisible := text.find("\N{NO-BREAK SPACE}")) >= 0:
        where = document.at(text.count("\n", 0, invisible) + 1)
        remedy = "It has a no-break space, as text pasted from the web often does. Type an ordinary one."
    elif "{model}" in line or "{dataset}" in line:
        remedy = 'Put a value that holds a placeholder in quotes, as in path: "predictions/{model}.csv".'
    elif "escape" in str(error.problem) or "hexdecimal" in str(error.problem):
        remedy = "A backslash is special between double quotes. Use single quotes, or forward slashes."
    else:
        remedy = "Check the indentation and brackets, and put text that holds a colon or starts with a sign in quotes."
    return Problem(f"this is not valid YAML: {error.problem}", where, remedy)


class _Builder:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.nodes = 0

    def build(self, node: yaml.Node, location: Location, depth: int) -> Any:
        self._count(node, depth)
        if isinstance(node, yaml.ScalarNode):
            # In a list or a filter, `null` is more likely a name than a blank.
            blanks = ("",) if not location or isinstance(location[-1], int) or "where" in location else _NULLS
            return None if not node.style and node.value in blanks else node.value
        if isinstance(node, yaml.SequenceNode):
            for index, item in enumerate(node.value):
                self.document.lines[(*location, index)] = item.start_mark.line + 1
            return [self.build(item, (*location, index), depth + 1) for index, item in enumerate(node.value)]
        entries = self._entries(node, depth)
        if node.flow_style and self._is_bare_placeholder(entries):  # type: ignore[attr-defined]
            self._report(node, f"{{{next(iter(entries))}}} is not in quotes", _QUOTE_PLACEHOLDER)
            return f"{{{next(iter(entries))}}}"
        for name, (key, _) in entries.items():
            self.document.lines[(*location, name)] = key.start_mark.line + 1
        return {name: self.build(value, (*location, name), depth + 1) for name, (_, value) in entries.items()}

    def _entries(self, node: yaml.Node, depth: int) -> dict[str, tuple[yaml.Node, yaml.Node]]:
        merged: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        own: dict[str, tuple[yaml.Node, yaml.Node]] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                self._refuse(key, "a key must be plain text", _QUOTE_PLACEHOLDER)
            if key.value == "<<" and not key.style:
                for parent in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                    if not isinstance(parent, yaml.MappingNode):
                        self._refuse(key, "`<<` can merge only mappings")
                    self._count(parent, depth + 1, len(parent.value) + 1)
                    merged = self._entries(parent, depth + 1) | merged
            elif key.value in own:
                first = own[key.value][0].start_mark.line + 1
                self._report(key, f"{key.value!r} is given twice, here and on line {first}", "Keep one of them.")
            else:
                own[key.value] = (key, value)
        return merged | own

    @staticmethod
    def _is_bare_placeholder(entries: dict[str, tuple[yaml.Node, yaml.Node]]) -> bool:
        return list(entries) in (["model"], ["dataset"]) and all(value.value == "" for _, value in entries.values())

    def _count(self, node: yaml.Node, depth: int, nodes: int = 1) -> None:
        self.nodes += nodes
        if depth > MAX_DEPTH or self.nodes > MAX_NODES:
            self._refuse(node, _TOO_DEEP if depth > MAX_DEPTH else _TOO_LARGE)

    def _report(self, node: yaml.Node, message: str, remedy: str) -> None:
        self.document.problems.append(Problem(message, self.document.at(node.start_mark.line + 1), remedy))

    def _refuse(self, node: yaml.Node, message: str, remedy: str = "") -> NoReturn:
        self._report(node, message, remedy)
        raise ConfigError(*self.document.problems)
