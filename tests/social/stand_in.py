"""Stands in for `grok` or `agy`: checks its flags as they do, records the run, and follows `script.json`."""
# Importing pathlib would slow every run.
# ruff: noqa: PTH109, PTH110, PTH112, PTH123, PTH208

import json
import os
import signal
import sys
import time

VALUES = {
    "grok": "-p --prompt-file --json-schema -m --effort --max-turns --disallowed-tools --deny",
    "agy": "-p --output-format --json-schema --model --print-timeout",
}
SWITCHES = {
    "grok": "--no-auto-update --no-subagents --always-approve",
    "agy": "--disable-slash-commands --dangerously-skip-permissions",
}
LINGER_S = 30


def lock(path):
    """Held for as long as the file is open, and so a sign of life that a zombie does not give."""
    file = open(path, "a")  # noqa: SIM115
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        file.close()
        return None
    return file


def read(path):
    with open(path, encoding="utf-8") as file:
        return file.read()


def parse(name, words):
    flags = {}
    while words:
        word = words.pop(0)
        if word in VALUES[name].split():
            flags.setdefault(word, []).append(words.pop(0))
        elif word in SWITCHES[name].split():
            flags[word] = []
        else:
            print(f"error: unexpected argument '{word}' found", file=sys.stderr)
            sys.exit(2)
    assert json.loads(flags["--json-schema"][0])["type"] == "object"
    return flags


def start_grandchild(folder):
    """It inherits stdout and ignores SIGTERM."""
    import subprocess

    subprocess.Popen([sys.executable, "-IS", __file__, folder, "grandchild"], stdout=1, stderr=2)
    while not os.path.exists(f"{folder}/grandchild.ready"):
        time.sleep(0.005)


def main(folder, name, *words):
    life = lock(f"{folder}/{os.getpid()}.life")
    script = json.loads(read(f"{folder}/script.json"))
    if name == "grandchild" or script.get("stubborn"):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
    if name == "grandchild":
        lock(f"{folder}/grandchild.ready")
        time.sleep(LINGER_S)
        return life
    flags = parse(name, list(words))
    if script.get("grandchild"):
        start_grandchild(folder)
    run = {
        "arguments": words,
        "flags": flags,
        "prompt": flags["-p"][0] if "-p" in flags else read(flags["--prompt-file"][0]),
        "environ": dict(os.environ),
        "folder": os.getcwd(),
        "files": os.listdir(),
        "repository": os.path.isdir("../.git/objects"),
        "stdin": sys.stdin.read(),
    }
    with open(f"{folder}/runs.jsonl", "a") as runs:
        runs.write(json.dumps(run) + "\n")
    time.sleep(script.get("delay", 0))
    sys.stderr.buffer.write(script["stderr"].encode())
    printed = script["stdout"].encode(errors="surrogateescape")
    # In two parts, cut inside the first character that takes several bytes.
    cut = next((index + 1 for index, byte in enumerate(printed) if byte > 127), 0)
    for part in (printed[:cut], printed[cut:]):
        sys.stdout.buffer.write(part)
        sys.stdout.buffer.flush()
    while script.get("endless"):
        sys.stdout.buffer.write(b"y" * 65536)
        time.sleep(0.0001)
    sys.exit(script["exit_code"])


if __name__ == "__main__":
    main(*sys.argv[1:])
