"""What a piece of code binds, changes and reads, from its syntax alone."""

import ast
import re
import symtable
import warnings
from collections.abc import Iterable, Iterator, Set

from IPython.core.inputtransformer2 import TransformerManager

_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_OWN_SCOPE = (ast.Lambda, *_COMPREHENSIONS)
DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)


def as_python(source: str) -> str:
    """The source with IPython's magics and shell escapes written as calls."""
    source = re.sub(r"\A(\s*)%%(time|capture)\b.*", r"\1pass", source)
    return source if _parse(source) is not None else TransformerManager().transform_cell(source)


def statements(source: str) -> list[ast.stmt]:
    """The top-level statements of a cell; none if it does not parse."""
    for text in (source, "\n".join(line for line in source.split("\n") if line[:1] not in "%!")):
        if (tree := _parse(text)) is not None:
            return tree.body
    return []


def _parse(source: str) -> ast.Module | None:
    with warnings.catch_warnings(action="ignore"):
        try:
            return ast.parse(source)
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            return None


def _top_level(node: ast.AST) -> Iterator[ast.AST]:
    pending = [node]
    while pending:
        yield (node := pending.pop())
        if not isinstance(node, DEFINITIONS + _OWN_SCOPE):
            pending.extend(ast.iter_child_nodes(node))


def simple_statements(body: list[ast.stmt]) -> list[ast.stmt]:
    """In order, with loops and other blocks opened up; a definition counts as one statement."""
    nodes = (node for outer in body for node in _top_level(outer) if isinstance(node, ast.stmt))
    simple = (node for node in nodes if isinstance(node, DEFINITIONS) or not hasattr(node, "body"))
    return sorted(simple, key=lambda node: (node.lineno, node.col_offset))


def bound(*nodes: ast.AST) -> set[str]:
    names = set()
    for node in (inner for outer in nodes for inner in _top_level(outer)):
        if isinstance(node, DEFINITIONS):
            names.add(node.name)
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.split(".")[0])
    return names


def changed(statement: ast.AST) -> set[str]:
    """Names bound, and names changed in place by `x[i] = ...`, `x.a = ...` or `x.method()`."""
    names = bound(statement)
    for node in _top_level(statement):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            target = node.value.func
        elif isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            target = node
        else:
            continue
        while isinstance(target, ast.Subscript | ast.Attribute):
            target = target.value
            if isinstance(target, ast.Name):
                names.add(target.id)
    return names


def mentioned(*nodes: ast.AST) -> set[str]:
    return {node.id for outer in nodes for node in ast.walk(outer) if isinstance(node, ast.Name)}


def globals_used(statement: ast.stmt) -> set[str]:
    """Names mentioned, less the parameters and local variables of a function."""
    if not isinstance(statement, DEFINITIONS):
        return mentioned(statement)
    nodes = list(ast.walk(statement))
    local = {node.arg for node in nodes if isinstance(node, ast.arg)} | bound(*statement.body)
    declared = {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
    return mentioned(statement) - local | declared


def inputs(nodes: Iterable[ast.AST], known: Set[str] = frozenset()) -> set[str]:
    """Every name that the code might read before it has bound it, and perhaps a few more."""
    found: set[str] = set()
    for node in nodes:
        found |= _inputs(node, known)
        if isinstance(node, ast.Assign):
            known = known | bound(*node.targets)
        elif isinstance(node, DEFINITIONS + IMPORTS):
            known = known | bound(node)
    return found


def _inputs(node: ast.AST, known: Set[str]) -> set[str]:
    if isinstance(node, ast.Name | ast.AugAssign | ast.ClassDef):
        is_store = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        return set() if is_store else mentioned(node) - known
    if isinstance(node, _COMPREHENSIONS):
        own = bound(*(loop.target for loop in node.generators))
        return _inputs(node.generators[0].iter, known) | inputs(
            ast.iter_child_nodes(node), known | own
        )
    in_body = known
    if isinstance(node, ast.For):
        in_body = known | bound(node.target)
    elif isinstance(node, ast.FunctionDef | ast.Lambda):
        parameters = (p for p in ast.iter_child_nodes(node.args) if isinstance(p, ast.arg))
        in_body = known | {parameter.arg for parameter in parameters}
    found: set[str] = set()
    for field, value in ast.iter_fields(node):
        parts = value if isinstance(value, list) else [value]
        children = [part for part in parts if isinstance(part, ast.AST)]
        found |= inputs(children, in_body if field == "body" else known)
    return found


def exact_globals(node: ast.stmt) -> set[str]:
    """As `globals_used`, less the variables of methods, inner functions and comprehensions."""
    try:
        tables, found = [symtable.symtable(ast.unparse(node), "", "exec")], set[str]()
    except SyntaxError:
        return globals_used(node)
    for table in tables:
        tables += table.get_children()
        found |= {symbol.get_name() for symbol in table.get_symbols() if symbol.is_global()}
    return found & globals_used(node)


def only_defines(source: str) -> bool:
    def is_definition(node: ast.stmt) -> bool:
        if not isinstance(node, ast.FunctionDef):
            return isinstance(node, IMPORTS)
        calls = any(isinstance(inner, ast.Call) for inner in ast.walk(node.args))
        return not (calls or node.decorator_list)

    return (tree := _parse(source)) is not None and all(map(is_definition, tree.body))


def imported_modules(*nodes: ast.AST) -> set[str]:
    """Every module that the code might import; `from a import b` gives both a and a.b."""
    modules: set[str] = set()
    for node in (inner for outer in nodes for inner in ast.walk(outer)):
        if isinstance(node, ast.Import):
            modules.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules.update([node.module, *(f"{node.module}.{alias.name}" for alias in node.names)])
    return modules
