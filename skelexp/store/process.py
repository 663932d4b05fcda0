"""Telling a run that is under way from one whose process was killed."""

import os
import socket


def this_process() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


def has_ended(process: str) -> bool:
    """False for a process on another machine, of which we know nothing."""
    host, _, number = process.rpartition(":")
    if host != socket.gethostname() or not number.isdecimal() or os.name != "posix":
        return False
    try:
        os.kill(int(number), 0)  # signal 0 is never sent: it only asks whether the process exists
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
