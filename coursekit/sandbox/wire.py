"""Plain data as bytes. `loads` is safe on anything: it builds only the types listed here.

A message is a JSON tree followed by the raw bytes of its arrays. In the tree, a JSON list is
always a tagged value, `[tag, *parts]`.
"""

import datetime
import json
import re
import sys
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from itertools import chain
from typing import Any, NoReturn

import numpy as np

from coursekit import limits

_is_plain_dtype = re.compile(r"[<>|][biufcSUMm]\d{1,6}(\[\w{1,8}\])?").fullmatch
_NUMPY = (np.ndarray, np.generic)
_COLLECTIONS: dict[str, type] = {kind.__name__: kind for kind in (list, tuple, set, frozenset)}
_CONTAINERS = (dict, *_COLLECTIONS.values())
_MUTABLE = (np.ndarray, list, dict, set)
_AS_IN_JSON = {type(None), bool, float, str}
_encode_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_MOMENTS: dict[str, Any] = {"datetime": datetime.datetime, "date": datetime.date}


class Malformed(Exception):
    """Bytes that `dumps` would not have written."""


def _refuse_untagged(_: Any) -> NoReturn:
    raise ValueError("not a tagged value")


_decode_json = json.JSONDecoder(object_hook=_refuse_untagged).raw_decode


class CannotCross(BaseException):
    """An honest-looking value that the other side cannot be given. Tests must not catch it."""


class Seen:
    """The mutable values met so far. Both sides number them alike, so identity can cross."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self.numbers: dict[int, int] = {}
        # A list, tuple, set or dict was of a derived class, whose methods stayed behind.
        self.flattened = False

    def add(self, value: Any) -> Any:
        if isinstance(value, _MUTABLE):
            self.numbers[id(value)] = len(self.values)
            self.values.append(value)
        return value


def dumps(value: Any, refer: Callable[[Any], Any], seen: Seen | None = None) -> bytes:
    """Encode `value`. `refer` gives a tuple of plain data that stands for any other object."""
    encoder = _Encoder(refer, seen or Seen())
    try:
        text = _encode_json(encoder.tree(value)).encode()
    except RecursionError:
        raise CannotCross("a value is nested too deeply") from None
    size = len(text)
    if size > limits.VALUE_STRUCTURE_BYTES or size + len(encoder.raw) > limits.VALUE_BYTES:
        raise CannotCross("a value is too large")
    return b"".join([size.to_bytes(4), text, encoder.raw])


class _Encoder:
    def __init__(self, refer: Callable[[Any], Any], seen: Seen) -> None:
        self._refer, self._seen, self.raw = refer, seen, bytearray()

    def tree(self, x: Any) -> Any:
        # Most of any message is of these few types.
        if (kind := type(x)) in _AS_IN_JSON or (kind is int and x.bit_length() < 64):
            return x
        if kind is tuple:
            return ["tuple", *map(self.tree, x)]
        if id(x) in self._seen.numbers:
            return ["again", self._seen.numbers[id(x)]]
        node = self._array(x) if isinstance(x, _NUMPY) else self._unseen(x)
        self._seen.add(x)
        is_derived = kind not in _CONTAINERS and isinstance(x, _CONTAINERS)
        return ["derived", node] if is_derived else node

    def _unseen(self, x: Any) -> Any:
        if isinstance(x, dict):
            return ["dict", *map(self.tree, chain.from_iterable(x.items()))]
        for tag, kind in _COLLECTIONS.items():
            if isinstance(x, kind):
                return [tag, *map(self.tree, x)]  # type: ignore[call-overload]
        if isinstance(x, (float, str)):
            return x
        if isinstance(x, int):
            if x.bit_length() > limits.INTEGER_BITS:
                raise CannotCross("an integer is too large")
            return x if x.bit_length() < 64 else ["int", hex(x)]
        if isinstance(x, (bytes, bytearray)):
            return ["bytes", self._blob(bytes(x))]
        if parts := _parts(x):
            return [parts[0], *map(self.tree, parts[1:])]
        return ["reference", *map(self.tree, self._refer(x))]

    def _array(self, x: Any) -> Any:
        if isinstance(x, np.ma.MaskedArray) and np.ma.is_masked(x):
            return self._array(np.ma.filled(x.astype(float), np.nan))
        plain = np.asarray(x)
        if plain.nbytes > limits.VALUE_BYTES:
            raise CannotCross("an array is too large")
        if not _is_plain_dtype(dtype := plain.dtype.str):
            return ["objects", self.tree(plain.shape), self.tree(plain.ravel().tolist())]
        tag = "scalar" if isinstance(x, np.generic) else "array"
        return [tag, dtype, self._blob(plain.tobytes()), *plain.shape]

    def _blob(self, data: bytes) -> int:
        self.raw += data
        return len(data)


def _parts(x: Any) -> tuple[Any, ...] | None:
    """A tag and the plain parts that `_BUILDERS` puts together again."""
    if isinstance(x, complex):
        return "complex", x.real, x.imag
    if isinstance(x, Fraction):
        return "fraction", x.numerator, x.denominator
    if isinstance(x, Decimal):
        return "decimal", str(x)
    if isinstance(x, range | slice):
        return type(x).__name__, x.start, x.stop, x.step
    if (pandas := sys.modules.get("pandas")) and (x is pandas.NaT or x is pandas.NA):
        return "missing", x is pandas.NaT
    if isinstance(x, datetime.date):
        return "datetime" if isinstance(x, datetime.datetime) else "date", x.isoformat()
    if pandas:
        if isinstance(x, pandas.Index):
            return "index", x.to_numpy(), list(x.names)
        if isinstance(x, pandas.Series):
            return "series", x.to_numpy(), x.index, x.name, str(x.dtype)
        if isinstance(x, pandas.DataFrame):
            return "frame", [column for _, column in x.items()], x.index, x.columns
    return None


def loads(message: bytes, resolve: Callable[[Any], Any], seen: Seen | None = None) -> Any:
    """Decode a message. `resolve` turns what `refer` wrote into the object that stands for it."""
    size = int.from_bytes(message[:4])
    try:
        if size > limits.VALUE_STRUCTURE_BYTES or len(message) > limits.VALUE_BYTES + 4:
            raise ValueError("too large")
        tree, end = _decode_json(message[4 : 4 + size].decode("ascii"))
        if end != size:
            raise ValueError("not one value")
        decoder = _Decoder(memoryview(message)[4 + size :], resolve, seen or Seen())
        return decoder.value(tree) if type(tree) is list else tree
    except Exception as error:
        raise Malformed(type(error).__name__) from error


class _Decoder:
    def __init__(self, raw: memoryview, resolve: Callable[[Any], Any], seen: Seen) -> None:
        self._raw, self._resolve, self._seen = raw, resolve, seen
        # Repeats count in full, or a short message could stand for an endless value.
        self._weight = 0
        self._weights: dict[int, int] = {}

    def value(self, node: list[Any]) -> Any:
        tag, *parts = node
        before, seen = self._weight, self._seen
        for place, part in enumerate(parts):
            if type(part) is list:
                parts[place] = self.value(part)
        self._weight += len(parts) + (self._weights.get(parts[0], 0) if tag == "again" else 0)
        if self._weight > limits.VALUE_STRUCTURE_BYTES:
            raise ValueError("too large")
        match tag:
            case "tuple":
                return tuple(parts)
            case "bytes":
                return bytes(self._blob(*parts))
            case "reference":
                return self._resolve(tuple(parts))
            case "again":
                return seen.values[abs(*parts)]
            case "derived":
                seen.flattened = True
                return parts[0]
        self._weights[len(seen.values)] = self._weight - before
        return seen.add(self._build(tag, parts))

    def _build(self, tag: str, parts: list[Any]) -> Any:
        if tag in ("array", "scalar"):
            dtype, length, *shape = parts
            if not _is_plain_dtype(dtype):
                raise ValueError("not a plain dtype")
            array = np.frombuffer(self._blob(length), dtype).reshape(shape).copy()
            return array[()] if tag == "scalar" else array
        return _COLLECTIONS[tag](parts) if tag in _COLLECTIONS else _BUILDERS[tag](*parts)

    def _blob(self, length: int) -> memoryview:
        if not 0 <= length <= len(self._raw):
            raise ValueError("array data is missing")
        blob, self._raw = self._raw[:length], self._raw[length:]
        return blob


def _integer(digits: str) -> int:
    if 4 * len(digits) > limits.INTEGER_BITS + 16:
        raise ValueError("too large")
    return int(digits, 16)


def _objects(shape: tuple[int, ...], items: list[Any]) -> Any:
    return np.fromiter(items, object, len(items)).reshape(shape)


def _missing(is_time: bool) -> Any:
    import pandas

    return pandas.NaT if is_time else pandas.NA


def _index(values: Any, names: list[Any]) -> Any:
    import pandas

    return pandas.Index(list(values) if len(names) > 1 else values).set_names(names)


def _series(values: Any, index: Any, name: Any, dtype: str) -> Any:
    import pandas

    if len(values) != len(index) or not re.fullmatch(r"[A-Za-z]+\d{0,3}(\[[\w/, +:-]+\])?", dtype):
        raise ValueError("not a plain series")
    return pandas.Series(values, index, name=name, dtype=None if dtype[0] in "USV" else dtype)


def _frame(columns: list[Any], index: Any, names: Any) -> Any:
    import pandas

    frame = pandas.DataFrame({i: column.array for i, column in enumerate(columns)}, index)
    return frame.set_axis(names, axis=1)


_BUILDERS: dict[str, Callable[..., Any]] = {
    "int": _integer,
    "dict": lambda *parts: dict(zip(parts[::2], parts[1::2], strict=True)),
    "complex": complex,
    "fraction": lambda top, bottom: Fraction(top, int.__index__(bottom)),
    "decimal": lambda text: Decimal(str.__str__(text)),
    "range": range,
    "slice": slice,
    **{tag: kind.fromisoformat for tag, kind in _MOMENTS.items()},
    "objects": _objects,
    "missing": _missing,
    "index": _index,
    "series": _series,
    "frame": _frame,
}
