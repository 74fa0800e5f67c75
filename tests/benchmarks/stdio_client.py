"""A bare MCP client, so that the time measured is the server's."""

import itertools
import json
import os
import subprocess
import time

_INHERITED = ("PATH", "HOME", "USERPROFILE", "SYSTEMROOT", "TEMP", "LANG")


def clean_environ(variables):
    """No keys or proxies of the person running the benchmark."""
    return {name: os.environ[name] for name in _INHERITED if name in os.environ} | variables


class StdioClient:
    def __init__(self, command, variables):
        began = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen(command, env=clean_environ(variables), **pipes)
        self._ids = itertools.count()
        client = {"name": "benchmark", "version": "0"}
        self._ask("initialize", {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
        self._send({"method": "notifications/initialized"})
        self._ask("tools/list", {})
        self.start_s = time.perf_counter() - began

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.communicate()

    def call(self, tool, arguments):
        """The seconds taken and the reply's text."""
        return self.call_together(tool, [arguments])[0]

    def call_together(self, tool, all_arguments):
        began = time.perf_counter()
        for arguments in all_arguments:
            params = {"name": tool, "arguments": arguments}
            self._send({"id": next(self._ids), "method": "tools/call", "params": params})
        answers = []
        for _ in all_arguments:
            result = self._result()
            text = result["content"][0]["text"]
            assert not result.get("isError"), text
            answers.append((time.perf_counter() - began, text))
        return answers

    def _ask(self, method, params):
        self._send({"id": next(self._ids), "method": method, "params": params})
        return self._result()

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def _result(self):
        while "id" not in (message := json.loads(self.process.stdout.readline())):
            pass
        return message["result"]
