"""The processes of a fleet, each on a free loopback port."""

import asyncio
import inspect
import shutil
import socket
import subprocess
import time
from functools import cached_property

REDIS_SERVER = shutil.which("redis-server")


class RedisServer:
    """Keeps nothing across a restart, unless told to SAVE."""

    def __init__(self, folder, *options):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"redis://127.0.0.1:{self.port}"
        self._command = [REDIS_SERVER, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self._command += ["--dir", str(folder), *options]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *exception):
        self.kill()

    def start(self):
        self.process = subprocess.Popen(self._command, stdout=subprocess.PIPE)
        for line in self.process.stdout:
            if b"ready to accept connections" in line.lower():
                return
        raise RuntimeError("redis-server did not start")

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()

    def do(self, *command):
        import redis

        with redis.Redis.from_url(self.url, protocol=2) as client:
            return client.execute_command(*command)


class Replica:
    """A server process that was started with its stderr piped, and says there where it listens."""

    def __init__(self, process):
        self.process = process
        self.log = b""

    @cached_property
    def url(self):
        for line in self.process.stderr:
            self.log += line
            if line.startswith(b"Serving MCP at "):
                return line.split()[-1].decode()
        raise RuntimeError(f"the server did not start: {self.log}")

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.wait()

    def wait(self):
        if not self.process.stderr.closed:
            self.log += self.process.communicate(timeout=20)[1]
        return self.process.returncode


async def until(condition, seconds=10):
    """Wait for a function, or a coroutine function, to give something true."""
    deadline = time.monotonic() + seconds
    while not (await result if inspect.isawaitable(result := condition()) else result):
        assert time.monotonic() < deadline, "it never happened"
        await asyncio.sleep(0.01)
