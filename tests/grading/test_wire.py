"""The decoder of what a student process sends: exact on honest data, safe on anything."""

import contextlib
import datetime
import json
import socket
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from coursekit.judge.remote import Handle, Remote, Stopped
from coursekit.sandbox import peer, wire
from coursekit.sandbox.channel import Channel

KEYS = st.one_of(
    st.none(), st.booleans(), st.integers(), st.text(), st.binary(), st.fractions(), st.dates()
)
ARRAYS = arrays.arrays(
    arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, min_side=0, max_side=3)
)
PLAIN = st.recursive(
    KEYS | st.floats() | st.complex_numbers() | st.decimals() | ARRAYS,
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(KEYS, inner),
    max_leaves=8,
)
TAGS = [
    *wire._BUILDERS,
    *wire._COLLECTIONS,
    "array",
    "scalar",
    "bytes",
    "reference",
    "again",
    "derived",
]
WORDS = [
    "<f8",
    "|O",
    "|O8",
    "<U9",
    "|V8",
    "value",
    "error",
    "call",
    "print",
    "yours",
    "exception",
    "function",
    "builtins",
    "eval",
    "os",
    "1e999999",
]
TREES = st.recursive(
    st.none() | st.integers(-2, 9) | st.integers() | st.floats() | st.sampled_from(WORDS),
    lambda inner: st.builds(
        lambda tag, parts: [tag, *parts],
        st.sampled_from(TAGS + ["tuple"] * 8),
        st.lists(inner, max_size=5),
    ),
    max_leaves=15,
)
ALLOWED = (
    type(None),
    int,
    float,
    complex,
    str,
    bytes,
    Fraction,
    Decimal,
    range,
    slice,
    datetime.date,
    np.ndarray,
    np.generic,
    type(pd.NaT),
    type(pd.NA),
    pd.Index,
    pd.Series,
    pd.DataFrame,
    set,
    frozenset,
)


def framed(tree, raw=b""):
    text = json.dumps(tree).encode()
    return len(text).to_bytes(4) + text + raw


def is_plain(value):
    if isinstance(value, list | tuple | dict):
        return all(map(is_plain, value.items() if isinstance(value, dict) else value))
    return isinstance(value, ALLOWED)


def decode_or_refuse(message):
    with contextlib.suppress(wire.Malformed):
        assert is_plain(wire.loads(message, lambda reference: None))


@given(PLAIN)
def test_plain_data_comes_back_exactly(value):
    message = wire.dumps(value, None)
    copy = wire.loads(message, None)
    assert repr(copy) == repr(value)
    assert wire.dumps(copy, None) == message


@settings(max_examples=500)
@given(TREES, st.binary(max_size=80))
def test_any_tree_is_plain_data_or_malformed(tree, raw):
    decode_or_refuse(framed(tree, raw))


@given(PLAIN, st.data())
def test_any_damaged_message_is_plain_data_or_malformed(value, data):
    message = bytearray(wire.dumps(value, None))
    place = data.draw(st.integers(0, len(message) - 1))
    message[place : place + data.draw(st.integers(0, 3))] = data.draw(st.binary(max_size=3))
    decode_or_refuse(bytes(message))


@pytest.mark.parametrize(
    "message",
    [
        framed(["array", "|O8", 8, 1], bytes(8)),
        framed(["array", "<f8", 8, 10**12], bytes(8)),
        framed(["bytes", -1]),
        framed(["int", "f" * 10**6]),
        framed(["fraction", "1e999999999", None]),
        framed(["list", ["list", 1], *(["list", ["again", i], ["again", i]] for i in range(60))]),
        framed({"a": 1}),
        framed(["list", {}]),
        (200_000).to_bytes(4) + b"[" * 200_000,
        b"\xff\xff\xff\xff",
        b"",
    ],
    ids=range(11),
)
def test_dangerous_messages_are_malformed(message):
    with pytest.raises(wire.Malformed):
        wire.loads(message, None)


@contextlib.contextmanager
def student_that_sends(*messages):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        for message in messages:
            Channel(theirs).send(message)
        theirs.shutdown(socket.SHUT_WR)
        yield Remote(Channel(ours), [])


KINDS = [peer.REQUEST, peer.CALL, peer.CALL + bytes(4), peer.VALUE, peer.CHANGED, peer.ERROR, b""]
BODIES = TREES | st.lists(TREES, max_size=4).map(lambda parts: ["tuple", *parts])
MESSAGES = st.builds(
    lambda kind, tree: kind + framed(tree, bytes(64)), st.sampled_from(KINDS), BODIES
)


@settings(max_examples=500)
@given(st.lists(MESSAGES, max_size=2), st.booleans())
def test_no_reply_makes_the_judge_run_anything_or_hang(messages, calls):
    with student_that_sends(*messages) as remote:
        try:
            value = remote.call(1, ([1], np.ones(1), lambda: 0), {}) if calls else remote.ask("get")
        except (Stopped, wire.CannotCross):
            return
        except Exception as error:
            assert hasattr(error, "student_lines")
        else:
            assert isinstance(value, Handle | type | list | tuple | dict) or is_plain(value)


def test_a_student_process_may_call_only_the_callbacks_it_was_given(tmp_path):
    arguments = wire.dumps((None, str(tmp_path / "x"), "w"), None)
    with student_that_sends(peer.CALL + bytes(4) + arguments, peer.VALUE + framed(0)) as remote:
        assert remote.refer(open)[:2] == ("pickle", 0)
        with pytest.raises(Stopped):
            remote.ask("get", "f")
    assert not (tmp_path / "x").exists()


def test_only_a_call_can_change_what_the_judge_sent():
    data, change = [1], peer.CHANGED + wire.dumps(("set", "x", [2]), None)
    with student_that_sends(change, peer.VALUE + framed(0)) as remote:
        remote.ask("set", "x", data)
    assert data == [1]
