"""The members of a Python value and the parameters of a callee, wherever Jedi can be sure of all of them."""

from collections.abc import Iterator
from dataclasses import dataclass
from inspect import Parameter
from typing import Any

from jedi.inference.helpers import infer_call_of_leaf

# With one of these, an object may have members that its code does not spell out.
_ANY_MEMBER = {"__getattr__", "__getattribute__", "setattr", "__dict__", "vars", "globals", "metaclass"}
# Values that say little of what else a name may hold.
_VAGUE = {"object", "type", "Any", "super", "NamedTuple"}
_BARE = {"object", "ABC", "Generic", "Protocol"}  # bases that give no private members worth using
_PLAIN_DECORATORS = {"dataclass", "final", "total_ordering", "runtime_checkable", "staticmethod", "classmethod"}


@dataclass(frozen=True)
class Members:
    owner: str
    names: frozenset[str]
    lists_private: bool  # a stub leaves those out
    is_package: bool  # whose modules need not be listed

    def may_have(self, name: str, *, is_called: bool) -> bool:
        is_private = name.startswith("__") or (name.startswith("_") and not self.lists_private)
        return name in self.names or is_private or (self.is_package and not is_called)


@dataclass(frozen=True)
class Signature:
    callee: str
    positional: tuple[str, ...]
    keywords: frozenset[str]
    required: tuple[str, ...]
    takes_more: bool  # by position
    takes_any_keyword: bool


def members_before(module: Any, position: tuple[int, int]) -> Members | None:
    """Of the expression that ends at this line and column."""
    values = _values(module, position)
    parts = [_parts(value) for value in values]
    if not values or not all(parts) or any(_is_open(part) for own in parts for part in own):
        return None
    names = frozenset(name.string_name for value in values for own in value.get_filters() for name in own.values())
    has_stubs = any(part.is_stub() and part.py__name__() not in _BARE for own in parts for part in own)
    is_package = any(value.is_module() and value.is_package() for value in values)
    return Members(_name_of(values[0]), names, not has_stubs, is_package)


def signatures_before(module: Any, position: tuple[int, int]) -> list[Signature]:
    """One for each overload, or none if any is in doubt."""
    found = []
    for value in _values(module, position):
        parts = (
            _parts(value) if value.is_class() else [value] * value.is_function() or [value] * value.is_bound_method()
        )
        if not parts or any(map(_hides_signature, parts)) or not (own := value.get_signatures()):
            return []
        found += [_signature(_name_of(value), each.get_param_names(resolve_stars=False)) for each in own]
    return found


def _values(module: Any, position: tuple[int, int]) -> list[Any]:
    leaf = module.tree_node.get_leaf_for_position(position)
    values = infer_call_of_leaf(module.as_context().create_context(leaf), leaf)
    own = sorted((value for value in values if _name_of(value) != "NoneType"), key=_name_of)
    return [] if any(_name_of(value) in _VAGUE for value in own) else own


def _name_of(value: Any) -> str:
    return str(value.name.string_name)


def _parts(value: Any) -> list[Any]:
    """The module, or the class and all its bases. Nothing, if a base is not known."""
    if value.is_module():
        return [value, *value.star_imports()] if value.is_stub() or value.tree_node.children[1:] else []
    kind = value.py__class__() if value.is_instance() else value
    if not kind.is_class():
        return []
    classes = [it for it in kind.py__mro__() if getattr(it.tree_node, "type", "") == "classdef"]
    bases = (base.infer() for it in classes if not it.is_stub() for base in it.py__bases__())
    return classes if all(own and all(hasattr(it, "py__mro__") for it in own) for own in bases) else []


def _is_open(part: Any) -> bool:
    node = part.tree_node
    if part.is_stub():
        functions = {function.name.value for function in node.iter_funcdefs()}
        return part.py__name__() != "object" and "__getattr__" in functions
    if part.is_module():
        stars = sum(each.is_star_import() for each in node.iter_imports())
        is_dynamic = "globals" in node.get_used_names() or any(
            it.name.value in _ANY_MEMBER for it in node.iter_funcdefs()
        )
        return is_dynamic or stars > len(part.star_imports())
    words = set(_words(node))
    return bool((words - {"metaclass"} if "ABCMeta" in words else words) & _ANY_MEMBER) or _is_decorated(node)


def _hides_signature(part: Any) -> bool:
    node = part.tree_node
    if not node or part.is_stub() or node.type == "lambdef":
        return not node
    # Jedi's order of several bases is not Python's.
    is_unusual = node.type == "classdef" and (len(part.py__bases__()) > 1 or {"metaclass", "__new__"} & {*_words(node)})
    return bool(is_unusual) or _is_decorated(node)


def _is_decorated(node: Any) -> bool:
    return any(_PLAIN_DECORATORS.isdisjoint(_words(each)) for each in node.get_decorators())


def _words(node: Any) -> Iterator[str]:
    nodes = [node]
    while nodes:
        nodes += getattr(node := nodes.pop(), "children", ())
        if node.type == "name":
            yield node.value


def _signature(callee: str, parameters: list[Any]) -> Signature:
    def named(*kinds: object) -> list[Any]:
        return [it for it in parameters if it.get_kind() in kinds]

    only, either, keyword = Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY
    return Signature(
        callee,
        tuple(it.get_public_name() for it in named(only, either)),
        frozenset(it.get_public_name() for it in named(either, keyword)),
        tuple(it.get_public_name() for it in named(only, either, keyword) if "=" not in it.to_string()),
        bool(named(Parameter.VAR_POSITIONAL)),
        bool(named(Parameter.VAR_KEYWORD)),
    )
