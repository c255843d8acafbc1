"""Requests and replies, as both the judge and the student process make them.

Either side may call a function of the other while it waits for a reply; that is a callback.
"""

import contextlib
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from coursekit.sandbox import wire
from coursekit.sandbox.channel import Channel

# The first byte of a message. CHANGED comes before the VALUE of a call that changed an argument.
REQUEST, CALL, VALUE, CHANGED, ERROR = b"?", b"(", b"=", b"~", b"!"


class Peer(ABC):
    def __init__(self, channel: Channel) -> None:
        self.channel = channel
        self.lent: dict[int, Any] = {}
        self._numbers: dict[int, int] = {}
        self._turn = threading.RLock()

    @abstractmethod
    def refer(self, value: Any) -> Any:
        """Plain data that stands for an object which cannot cross by value."""

    @abstractmethod
    def resolve(self, reference: Any) -> Any:
        """The local stand-in for what the other side referred to."""

    @abstractmethod
    def perform(self, request: str, *arguments: Any) -> Any:
        """Do what the other side asks."""

    @abstractmethod
    def function(self, number: int) -> Callable[..., Any]:
        """The lent function that the other side calls."""

    @abstractmethod
    def before_reply(self, kind: bytes) -> None: ...

    @abstractmethod
    def describe(self, error: BaseException) -> Any:
        """Plain data from which the other side's `rebuild` makes an exception."""

    @abstractmethod
    def rebuild(self, description: Any) -> BaseException: ...

    def lend(self, value: Any) -> int:
        number = self._numbers.setdefault(id(value), len(self._numbers))
        self.lent[number] = value
        return number

    def send(self, message: bytes) -> None:
        self.channel.send(message)

    def receive(self) -> bytes:
        return self.channel.receive()

    def decode(self, body: bytes, seen: wire.Seen) -> Any:
        return wire.loads(body, self.resolve, seen)

    def request(self, *request: Any) -> None:
        self.send(REQUEST + wire.dumps(request, self.refer))

    def ask(self, *request: Any) -> Any:
        with self._turn:
            self.request(*request)
            return self.reply()

    def call(self, number: int, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Call a function that the other side lent. Repeat here what it did to its arguments."""
        # The result is decoded with what the arguments held, so it can be or contain one of them.
        seen, arguments = wire.Seen(), (tuple(kwargs.items()) or None, *args)
        with self._turn:
            self.send(CALL + number.to_bytes(4) + wire.dumps(arguments, self.refer, seen))
            return self.reply(arguments, seen)

    def reply(self, arguments: tuple[Any, ...] = (), seen: wire.Seen | None = None) -> Any:
        changed = None
        while True:
            message = self.receive()
            kind, body = message[:1], message[1:]
            if kind == VALUE:
                if changed is not None:
                    _copy_into(arguments, self.decode(changed, wire.Seen()))
                return self.decode(body, seen or wire.Seen())
            if kind == ERROR:
                raise self.rebuild(self.decode(body, wire.Seen()))
            if kind == CHANGED:
                changed = body
            else:
                self.answer(kind, body)

    def answer(self, kind: bytes, body: bytes) -> None:
        try:
            if kind == CALL:
                replies = self._run(self.function(int.from_bytes(body[:4])), body[4:])
            else:
                result = self.perform(*self.decode(body, wire.Seen()))
                replies = [VALUE + wire.dumps(result, self.refer)]
        except BaseException as error:
            replies = [ERROR + wire.dumps(self.describe(error), self.refer)]
        self.before_reply(kind)
        for reply in replies:
            self.send(reply)

    def _run(self, function: Callable[..., Any], encoded: bytes) -> list[bytes]:
        seen = wire.Seen()
        arguments = self.decode(encoded, seen)
        could_change = bool(seen.values)
        result = function(*arguments[1:], **dict(arguments[0] or ()))
        after = wire.dumps(arguments, self.refer) if could_change else encoded
        value = VALUE + wire.dumps(result, self.refer, seen)
        return [value] if after == encoded else [CHANGED + after, value]


def _copy_into(old: Any, new: Any) -> Any:
    """Make `old` equal `new` in place where it can be, and return whichever now holds the value."""
    if isinstance(old, np.ndarray) and isinstance(new, np.ndarray) and _fits(old, new):
        # Callers lend read-only arrays and expect them back as they were.
        with contextlib.suppress(ValueError):
            old[...] = new
    elif isinstance(old, tuple | list) and isinstance(new, type(old)):
        items = [*map(_copy_into, old, new), *new[len(old) :]]
        if isinstance(old, tuple):
            return tuple(items)
        old[:] = items
    elif isinstance(old, dict) and isinstance(new, dict):
        entries = {key: _copy_into(old.get(key), item) for key, item in new.items()}
        old.clear()
        old.update(entries)
    elif isinstance(old, set) and isinstance(new, set):
        old.clear()
        old.update(new)
    elif type(old) is type(new) and type(old).__name__ in ("DataFrame", "Series"):
        old.__init__(new)
    else:
        return new
    return old


def _fits(old: Any, new: Any) -> bool:
    crosses_as_another = old.dtype.kind in "OVT" or np.ma.is_masked(old)
    return old.shape == new.shape and (old.dtype == new.dtype or crosses_as_another)


def exception_class(module: str, name: str) -> type[BaseException] | None:
    """An exception class that this process has already imported."""
    found = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    known = module != "__main__" and isinstance(found, type) and issubclass(found, BaseException)
    return found if known else None


def builtin_base(kind: type[BaseException]) -> type[BaseException]:
    return next(base for base in kind.__mro__ if base.__module__ == "builtins")
