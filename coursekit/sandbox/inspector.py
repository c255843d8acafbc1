"""Watches the limits that span processes: a submission's threads, memory and folder.

It is a process of its own because it reads names that student code chose, which no other
submission may inherit.
"""

import contextlib
import json
import mmap
import os
import select
import socket
import time
import traceback
from collections import defaultdict

import psutil

from coursekit import limits

PASSED = b"\n"
TOO_MUCH_MEMORY = "used too much memory"

_WATCH_SECONDS = 0.2
# Positions in /proc/PID/stat, after the name.
_THREADS, _RESIDENT_PAGES = 17, 21

# A process group and its folder, by their lifeline.
_Watched = dict[socket.socket, tuple[int, str]]


class Inspector:
    """The process stops when every copy of this end has been closed."""

    def __init__(self) -> None:
        self._requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        if os.fork() == 0:
            try:
                self.close()
                _serve(theirs)
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(0)
        theirs.close()

    def watch(self, group: int, folder: str, lifeline: socket.socket) -> None:
        """If a limit is broken, the inspector says which on the lifeline, and cuts it."""
        socket.send_fds(self._requests, [json.dumps([group, folder]).encode()], [lifeline.fileno()])

    def close(self) -> None:
        self._requests.close()


def _serve(requests: socket.socket) -> None:
    watched: _Watched = {}
    due = 0.0
    while True:
        seconds = max(0, due - time.monotonic()) if watched else None
        ready = select.select([requests, *watched], [], [], seconds)[0]
        asking = [line for line in ready if line is not requests and _asks(line, watched)]
        if requests in ready:
            request, descriptors, *_ = socket.recv_fds(requests, 2**16, 1)
            if not request:
                return
            watched[socket.socket(fileno=descriptors[0])] = json.loads(request)
        if asking:
            for lifeline in _inspect(asking, watched):
                with contextlib.suppress(OSError):
                    lifeline.sendall(PASSED)
        if time.monotonic() >= due:
            _inspect(list(watched), watched)
            due = time.monotonic() + _WATCH_SECONDS


def _asks(lifeline: socket.socket, watched: _Watched) -> bool:
    """A judge writes to ask for an inspection. Otherwise it has hung up."""
    with contextlib.suppress(OSError):
        if lifeline.recv(1):
            return True
    del watched[lifeline]
    lifeline.close()
    return False


def _inspect(lifelines: list[socket.socket], watched: _Watched) -> list[socket.socket]:
    """Cut those that break a limit, and return the rest."""
    members = defaultdict(list)
    for pid in psutil.pids():
        with contextlib.suppress(OSError):
            members[os.getpgid(pid)].append(pid)
    for lifeline in lifelines:
        group, folder = watched[lifeline]
        if excess := _excess(members[group], folder):
            del watched[lifeline]
            with lifeline, contextlib.suppress(OSError):
                lifeline.sendall(excess.encode())
                lifeline.shutdown(socket.SHUT_RD)
    return [lifeline for lifeline in lifelines if lifeline in watched]


def _excess(pids: list[int], folder: str) -> str:
    tasks, resident = 0, 0
    for pid in pids:
        # A process chooses its own name, which can fool psutil's count of its threads.
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{pid}/stat", "rb", 0) as status:
            fields = status.read().rpartition(b")")[2].split()
            tasks += int(fields[_THREADS])
            resident += int(fields[_RESIDENT_PAGES]) * mmap.PAGESIZE
        if tasks > limits.PROCESSES_AND_THREADS:
            return "started too many processes or threads"
    # Forks share most of their pages. Counting them fairly is slow, so it comes second.
    if resident > limits.TOTAL_MEMORY and sum(map(_fair_share, pids)) > limits.TOTAL_MEMORY:
        return TOO_MUCH_MEMORY
    return "wrote too much to disk" if _overfull(folder) else ""


def _fair_share(pid: int) -> int:
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        try:
            return int(process.memory_full_info().pss)
        except psutil.AccessDenied:
            return int(process.memory_info().rss)
    return 0


def _overfull(folder: str) -> bool:
    files, size, folders = 0, 0, [(folder, 0)]
    while folders and files <= limits.FOLDER_FILES:
        path, depth = folders.pop()
        if depth > limits.FOLDER_DEPTH:
            return True
        with contextlib.suppress(OSError), os.scandir(path) as entries:
            for entry in entries:
                files, size = files + 1, size + entry.stat(follow_symlinks=False).st_size
                if entry.is_dir(follow_symlinks=False):
                    folders.append((entry.path, depth + 1))
    return files > limits.FOLDER_FILES or size > limits.FOLDER_BYTES
