"""The judge's view of a student process. All that arrives from it is untrusted."""

import builtins
import operator
import pickle
import random
from collections.abc import Callable, Iterator
from types import BuiltinFunctionType, ModuleType
from typing import Any, NoReturn

import numpy as np

from coursekit import limits
from coursekit.sandbox import wire
from coursekit.sandbox.channel import Channel
from coursekit.sandbox.peer import Peer, builtin_base, exception_class
from coursekit.sandbox.wire import CannotCross, Malformed, Seen


class Stopped(BaseException):
    """The student process died, hung or spoke nonsense. Tests must not catch it."""


class Remote(Peer):
    """`faults` collects what a test may have swallowed with a bare `except`."""

    def __init__(self, channel: Channel, faults: list[BaseException]) -> None:
        super().__init__(channel)
        self.faults = faults
        self.closed = False
        self.flattened = False
        self._callbacks: set[int] = set()
        self._copied: set[int] = set()
        self._raised: list[BaseException] = []
        self._stand_ins: dict[int, Any] = {}
        self._numbers_of_stand_ins: dict[int, int] = {}

    def fault(self, error: BaseException) -> NoReturn:
        self.faults.append(error)
        raise error

    def ask(self, *request: Any) -> Any:
        try:
            return super().ask(*request)
        except CannotCross as error:
            self.fault(error)

    def call(self, number: int, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        try:
            return super().call(number, args, kwargs)
        except CannotCross as error:
            self.fault(error)

    def apply(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a builtin in the student process."""
        return self.call(0, (function, *arguments), {})

    def send(self, message: bytes) -> None:
        if self.closed:
            self.fault(CannotCross("it belongs to a process that has ended"))
        self._guarded(self.channel.send, message)

    def receive(self) -> Any:
        return self._guarded(self.channel.receive)

    def decode(self, body: bytes, seen: Seen) -> Any:
        value = self._guarded(wire.loads, body, self.resolve, seen)
        self.flattened |= seen.flattened
        return value

    def _guarded(self, action: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return action(*arguments)
        except TimeoutError:
            self.fault(Stopped("ran out of time"))
        except (OSError, Malformed):
            self.fault(Stopped("crashed"))

    def perform(self, request: str, *arguments: Any) -> None:
        """A student process may print, and call the functions that it was given. Nothing else."""
        if request != "print":
            self.fault(Stopped("crashed"))
        print(str.__str__(arguments[0])[: limits.CELL_TEXT], end="")

    def function(self, number: int) -> Any:
        if number not in self._callbacks:
            self.fault(Stopped("crashed"))
        return self.lent[number]

    def before_reply(self, kind: bytes) -> None:
        pass

    def refer(self, value: Any) -> Any:
        if id(value) in self._numbers_of_stand_ins:
            return "yours", self._numbers_of_stand_ins[id(value)]
        if isinstance(value, Handle):
            raise CannotCross("it belongs to another process")
        if isinstance(value, ModuleType):
            return "module", self.lend(value), value.__name__
        owner = str(getattr(value, "__module__", type(value).__module__)).split(".")[0]
        is_method = not isinstance(getattr(value, "__self__", None), ModuleType | None)
        by_name = isinstance(value, type | np.ufunc | BuiltinFunctionType) and not is_method
        is_ours = owner in ("helpers", "__main__")
        if callable(value) and (is_ours or not by_name):
            self._callbacks.add(self.lend(value))
            return "callback", self.lend(value), None
        try:
            if not is_ours:
                copy = pickle.dumps(value)
                self._copied.add(id(value))
                return "pickle", self.lend(value), copy
        except Exception:
            pass
        raise CannotCross(f"a test passes a {type(value).__name__}")

    def has_copy_of(self, value: Any) -> bool:
        """Whether the student process got its own copy of this object, and could change it."""
        # Drawing from a generator is what it was passed for.
        is_generator = isinstance(
            value, np.random.Generator | np.random.RandomState | random.Random
        )
        return id(value) in self._copied and not is_generator

    def resolve(self, reference: Any) -> Any:
        kind, number, *details = reference
        if not (type(number) is int and 0 <= number < 2**32):
            raise ValueError("not the number of an object")
        if kind == "yours":
            return self.lent[number]
        if number not in self._stand_ins:
            if kind == "exception":
                module, name, parent = details
                if known := exception_class(module, name):
                    return known
                stand_in: Any = type("StudentError", (parent,), {"__module__": "__main__"})
            else:
                stand_in = (FunctionHandle if kind == "function" else Handle)(self, number)
            self._stand_ins[number] = stand_in
            self._numbers_of_stand_ins[id(stand_in)] = number
        return self._stand_ins[number]

    def describe(self, error: BaseException) -> Any:
        if isinstance(error, Stopped | CannotCross):
            self.fault(error)
        self._raised.append(error)
        return builtin_base(type(error)).__name__, str(error), len(self._raised) - 1

    def rebuild(self, description: Any) -> BaseException:
        if description is None:
            return CannotCross("the answer uses something that grading cannot pass on")
        try:
            kind, text, lines, number = description
            # What a callback raised, a hint perhaps, comes back as itself.
            if number is not None:
                return self._raised[number]
            if issubclass(kind, Stopped | CannotCross | BaseExceptionGroup):
                kind = RuntimeError
            error: BaseException = builtin_base(kind).__new__(kind)
            error.args = (str.__str__(text),)
            places = [(operator.index(cell), operator.index(line)) for cell, line in lines]
            error.student_lines = places  # type: ignore[attr-defined]
            return error
        except Exception:
            self.fault(Stopped("crashed"))


class _UnlikeAList(list[Any]):
    """The items of a sequence, such as a deque, that never equals a list."""

    def __eq__(self, other: object) -> bool:
        return type(other) is not list and super().__eq__(other)

    def __ne__(self, other: object) -> bool:
        return type(other) is list or super().__ne__(other)


class Handle:
    """An object that stays in the student process.

    It can be read and called. To compare it or compute with it, the judge fetches the plain
    data that it amounts to, so the object never sees the other operand and never decides.
    """

    __slots__ = ("_lent_as", "_remote")
    __array_priority__ = 1000
    _remote: Remote
    _lent_as: int

    def __init__(self, remote: Remote, number: int) -> None:
        object.__setattr__(self, "_remote", remote)
        object.__setattr__(self, "_lent_as", number)

    def _apply(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._remote.apply(function, self, *arguments)

    def _plain(self) -> Any:
        form, value = self._remote.ask("plain", self)
        if form == "opaque":
            self._remote.fault(CannotCross("the answer is an object with no plain value"))
        if form == "unlike a list" and type(value) is list:
            return _UnlikeAList(value)
        return NotImplemented if form != "plain" or isinstance(value, Handle) else value

    def __getattr__(self, name: str) -> Any:
        # NumPy would take these for a description of the judge's own memory.
        if name.startswith("__array"):
            raise AttributeError(name)
        return self._apply(getattr, name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._apply(setattr, name, value)

    def __getitem__(self, key: Any) -> Any:
        return self._apply(operator.getitem, key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._apply(operator.setitem, key, value)

    def __iter__(self) -> Iterator[Any]:
        return self._apply(iter)

    def __contains__(self, item: Any) -> bool:
        if self._apply(hasattr, "__contains__") and not self._apply(hasattr, "__iter__"):
            self._remote.fault(CannotCross("the answer can be searched but not listed"))
        return any(member is item or member == item for member in self)

    def __next__(self) -> Any:
        return self._apply(next)

    def __len__(self) -> int:
        return self._apply(len)

    def __bool__(self) -> bool:
        return self._apply(bool)

    def __str__(self) -> str:
        return self._apply(str)

    def __repr__(self) -> str:
        return self._apply(repr)

    def __hash__(self) -> int:
        return id(self)

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        if (value := self._plain()) is NotImplemented:
            raise TypeError("the object is not an array")
        return np.asarray(value, dtype)


class FunctionHandle(Handle):
    __slots__ = ()

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._remote.call(self._lent_as, args, kwargs)

    def __instancecheck__(self, instance: Any) -> bool:
        return bool(self._remote.apply(isinstance, instance, self))


def _on_plain_value(function: Callable[..., Any], reflected: bool = False) -> Callable[..., Any]:
    def method(self: Handle, *others: Any) -> Any:
        if (value := self._plain()) is NotImplemented:
            if others:
                return NotImplemented
            raise TypeError("the object is not a number")
        return function(*others, value) if reflected else function(value, *others)

    return method


for _name in ["eq", "ne", "lt", "le", "gt", "ge", "neg", "abs"]:
    setattr(Handle, f"__{_name}__", _on_plain_value(getattr(operator, _name)))
for _name in ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul"]:
    setattr(Handle, f"__{_name}__", _on_plain_value(getattr(operator, _name)))
    setattr(Handle, f"__r{_name}__", _on_plain_value(getattr(operator, _name), reflected=True))
for _name in ["float", "int", "round"]:
    setattr(Handle, f"__{_name}__", _on_plain_value(getattr(builtins, _name)))
# Otherwise a test of the student's docstring would read ours.
FunctionHandle.__doc__ = property(lambda self: self._apply(getattr, "__doc__"))  # type: ignore[assignment]
