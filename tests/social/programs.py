"""Installs stand-in programs, and builds what they print."""

import asyncio
import json
import shlex
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from tests.simulator.protocols.xai import post_id
from tests.social import stand_in
from tests.support.installation import REPOSITORY

WINDOWS = sys.platform == "win32"
WRITTEN = datetime(2026, 9, 14, 12, tzinfo=UTC)
POST_ID = post_id(WRITTEN)
POST = {"title": "@ada on uv", "url": f"https://x.com/ada/status/{POST_ID}", "snippet": "uv is fast."}
PAGE = {"title": "uv", "url": "https://docs.example/uv", "snippet": "A package manager."}

needs_an_executable = pytest.mark.skipif(WINDOWS, reason="the stand-in is a batch file, which agy cannot be")


def sample(name):
    path = REPOSITORY.parent / "shared/wire/samples" / name
    if not path.exists():
        pytest.skip("the recorded samples are not here")
    return json.loads(path.read_text(encoding="utf-8"))


def grok_reply(*items, **fields):
    return {"text": "", "stopReason": "end_turn", "structuredOutput": {"items": items}, **fields}


def agy_reply(answer, **fields):
    return {"status": "SUCCESS", "response": json.dumps(answer), "structured_output": answer, **fields}


class Program:
    def __init__(self, name, bin_folder):
        self.folder = bin_folder / f"{name} records"
        self.folder.mkdir(parents=True)
        self.path = bin_folder / (f"{name}.cmd" if WINDOWS else name)
        command = [sys.executable, "-IS", stand_in.__file__, str(self.folder), name]
        if WINDOWS:
            self.path.write_text("@" + " ".join(f'"{word}"' for word in command) + " %*\n")
        else:
            self.path.write_text(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n')
            self.path.chmod(0o755)

    def prints(self, stdout="", *, stderr="", exit_code=0, **habits):
        """Habits are `delay` in seconds, `stubborn` (ignores SIGTERM), `grandchild` and `endless`."""
        text = stdout if isinstance(stdout, str) else json.dumps(stdout, indent=2, ensure_ascii=False)
        script = {"stdout": text, "stderr": stderr, "exit_code": exit_code, **habits}
        (self.folder / "script.json").write_text(json.dumps(script))

    def hangs(self):
        self.prints(delay=stand_in.LINGER_S, stubborn=True, grandchild=True)

    @property
    def runs(self):
        log = self.folder / "runs.jsonl"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    @property
    def living(self):
        """How many of its processes are running."""
        locks = [stand_in.lock(path) for path in self.folder.glob("*.life")]
        for lock in filter(None, locks):
            lock.close()
        return locks.count(None)

    async def started(self):
        await eventually(lambda: self.runs)

    async def left_nothing(self):
        await eventually(
            lambda: not self.living and not any(Path(run["folder"]).parent.exists() for run in self.runs)
        )


async def eventually(condition):
    async with asyncio.timeout(10):
        while not condition():
            await asyncio.sleep(0.01)
