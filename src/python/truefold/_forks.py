"""Tells the compiled code of a fork, after which OpenMP's threads are gone."""

import os
from contextlib import suppress
from pathlib import Path

from . import _core

# Linux's PF_FORKNOEXEC, in the ninth field of a process's status.
_FORKED_WITHOUT_EXEC = 0x40


def watch() -> None:
    os.register_at_fork(after_in_child=_core.note_fork)
    # The fork may have come before this import, and after another library's use of OpenMP.
    with suppress(OSError):
        fields = Path("/proc/self/stat").read_bytes().rpartition(b")")[2].split()
        if int(fields[6]) & _FORKED_WITHOUT_EXEC:
            _core.note_fork()
