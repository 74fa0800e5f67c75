"""A program and all that it starts, as a process group."""

import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from typing import Any

assert sys.platform != "win32"

PROGRAM_SUFFIXES = ("",)


class ProcessTree:
    def __init__(self, command: Sequence[str], **popen: Any) -> None:
        # A session of its own also keeps it from asking questions on the user's terminal.
        self.process = subprocess.Popen(command, start_new_session=True, **popen)

    def is_alive(self) -> bool:
        self.process.poll()
        return self._signal(0)

    def terminate(self) -> None:
        self._signal(signal.SIGTERM)

    def close(self) -> None:
        self._signal(signal.SIGKILL)

    def _signal(self, number: int) -> bool:
        try:
            os.killpg(self.process.pid, number)
        # macOS refuses to signal a group that has only zombies left.
        except (ProcessLookupError, PermissionError):
            return False
        return True
