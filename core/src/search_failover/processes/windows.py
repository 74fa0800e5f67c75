"""A program and all that it starts, as a job object. Windows ends the job even if this process is killed."""

import ctypes
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from ctypes import wintypes
from pathlib import Path
from typing import Any

from search_failover.models.errors import RequestError

assert sys.platform == "win32"

BATCH_SUFFIXES = (".cmd", ".bat")
# A real executable anywhere on PATH beats a batch file, which cannot be given every argument.
PROGRAM_SUFFIXES = (".exe", *BATCH_SUFFIXES)
_CREATE_SUSPENDED = 0x4
_EXTENDED_LIMIT_INFORMATION = 9
_KILL_ON_JOB_CLOSE = 0x2000
_TERMINATE_ASSIGN_AND_RESUME = 0x1 | 0x100 | 0x800
# No quoting makes these safe once a batch file passes its arguments on.
_CMD_SYNTAX = re.compile(r"[&|<>^%!\r\n]")

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE
_ntdll = ctypes.WinDLL("ntdll")


class _JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

    _fields_ = (
        ("time_limits", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set_limits", ctypes.c_size_t * 2),
        ("process_limit", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("priorities", wintypes.DWORD * 2),
        ("io_counters", ctypes.c_uint64 * 6),
        ("memory_limits", ctypes.c_size_t * 4),
    )


class ProcessTree:
    def __init__(self, command: Sequence[str], **popen: Any) -> None:
        # Suspended, so that it starts nothing before it is in the job.
        flags = subprocess.CREATE_NO_WINDOW | _CREATE_SUSPENDED
        self.process = subprocess.Popen(_command_line(command), creationflags=flags, **popen)
        self._job = wintypes.HANDLE(_kernel.CreateJobObjectW(None, None))
        handle = wintypes.HANDLE(_kernel.OpenProcess(_TERMINATE_ASSIGN_AND_RESUME, False, self.process.pid))
        limits = _JobLimits(flags=_KILL_ON_JOB_CLOSE)
        try:
            if not (
                _kernel.SetInformationJobObject(
                    self._job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
                )
                and _kernel.AssignProcessToJobObject(self._job, handle)
                and _ntdll.NtResumeProcess(handle) == 0
            ):
                error = ctypes.WinError(ctypes.get_last_error())
                self.process.kill()
                self.close()
                raise error
        finally:
            _kernel.CloseHandle(handle)

    def is_alive(self) -> bool:
        return self.process.poll() is None

    def terminate(self) -> None:
        """Windows has no gentler way to stop a program that has no window."""
        _kernel.TerminateJobObject(self._job, 1)

    def close(self) -> None:
        _kernel.CloseHandle(self._job)


def _command_line(command: Sequence[str]) -> str:
    program, arguments = Path(command[0]), subprocess.list2cmdline(command[1:])
    line = f'"{program}" {arguments}'
    if program.suffix.lower() not in BATCH_SUFFIXES:
        return line
    if _CMD_SYNTAX.search(line):
        raise RequestError(
            f"{program.name} is a batch file, so cmd.exe would read the request; set options.path to an .exe"
        )
    # Left to itself, Windows starts cmd.exe in a way that breaks on quotes and runs AutoRun commands.
    return f'"{Path(os.environ["SYSTEMROOT"], "System32", "cmd.exe")}" /d /s /c "{line}"'
