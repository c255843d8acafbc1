"""A warm parent: imports once, then forks a child for each connection to its socket."""

import contextlib
import ctypes
import gc
import json
import os
import select
import signal
import socket
import subprocess
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

_MADV_COLLAPSE = 25


class Nursery:
    """The grader's end. The nursery stops when its standard input closes, even after kill -9."""

    def __init__(self, address: Path, settings: dict[str, Any], env: dict[str, str]) -> None:
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(address))
            listener.listen(128)
            self._process = subprocess.Popen(
                _command(listener, settings),
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[listener.fileno()],
                cwd=address.parent,
                env=env,
                start_new_session=True,
            )

    def close(self) -> None:
        self._process.communicate()


def _command(listener: socket.socket, settings: dict[str, Any]) -> list[str]:
    arguments = [str(listener.fileno()), json.dumps(settings)]
    return [sys.executable, "-P", "-m", "coursekit.sandbox.nursery", *arguments]


def connect(address: str) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(address)
    return connection


def remove_folder(path: str) -> None:
    """Python's own way gives up on a folder that is a thousand levels deep."""
    subprocess.run(["rm", "-rf", "--", path], stderr=subprocess.DEVNULL)


def _serve_judges(listener: socket.socket, settings: dict[str, Any]) -> None:
    from coursekit.judge import marking, modules

    modules.preload(settings["modules"], settings["course"])
    environment, imported = dict(os.environ), set(sys.modules)
    children: set[int] = set()
    served, masters = 0, settings["masters"]
    while 0 not in select.select([listener.fileno(), 0], [], [])[0]:
        with listener.accept()[0] as connection:
            if served == masters:
                _make_forks_cheap()
            if served < masters:
                # Judging the masters here leaves `helpers` imported and compiled for every fork.
                marking.serve(connection)
                if modules.forget_support(imported):
                    # What those modules did to a library cannot be undone, so start again.
                    afresh = {**settings, "masters": 0, "modules": modules.imported_since(imported)}
                    os.execve(sys.executable, _command(listener, afresh), environment)
            elif pid := os.fork():
                children.add(pid)
            else:
                _become(marking.serve, connection, listener)
        served += 1
        children = {pid for pid in children if os.waitpid(pid, os.WNOHANG)[0] == 0}
    for pid in children:
        os.kill(pid, signal.SIGKILL)


def _serve_students(listener: socket.socket, settings: dict[str, Any]) -> None:
    from coursekit.sandbox.inspector import Inspector

    # Forked before the large imports, it stays small.
    with contextlib.closing(Inspector()) as inspector:
        from coursekit.sandbox import confine, student, warden

        secrets = [Path(path) for path in settings["secrets"]]
        rules = confine.installation_rules(secrets) if settings["confined"] else None
        student.warm_up(settings["modules"])
        _make_forks_cheap()
        warden.Warden(listener, inspector, rules).serve()


def _make_forks_cheap() -> None:
    # The collector would otherwise touch, and so copy, every page in every child.
    gc.freeze()
    # So would each entry that a child evicts from this cache, by releasing a name.
    ctypes.pythonapi.PyType_ClearCache()
    # A fork and an exit pay for each page, so ask for huge ones. A refusal only costs time.
    madvise = ctypes.CDLL(None).madvise
    for line in Path("/proc/self/maps").read_bytes().splitlines():
        addresses, rights, _, _, inode, *_ = line.split()
        if rights == b"rw-p" and inode == b"0":
            start, end = (int(address, 16) for address in addresses.split(b"-"))
            madvise(ctypes.c_void_p(start), ctypes.c_size_t(end - start), _MADV_COLLAPSE)


def _become(
    child: Callable[[socket.socket], None], connection: socket.socket, listener: socket.socket
) -> None:
    try:
        listener.close()
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        child(connection)
    except ConnectionError:
        pass
    except BaseException:
        traceback.print_exc(file=sys.__stderr__)
    finally:
        os._exit(0)


def _main(listener: socket.socket, settings: dict[str, Any]) -> None:
    scratch = os.getcwd()
    if settings["role"] == "judge":
        _serve_judges(listener, settings)
    else:
        _serve_students(listener, settings)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()
    if settings["role"] == "student":
        remove_folder(scratch)
    os._exit(0)


if __name__ == "__main__":
    with contextlib.suppress(ConnectionError):
        _main(socket.socket(fileno=int(sys.argv[1])), json.loads(sys.argv[2]))
