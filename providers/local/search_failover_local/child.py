"""The child process: one `Download` on standard input, its outcome on standard output."""

import gc
import os
import pickle
import sys

from search_failover_local.documents import Converted, Moved, Refused, Unreadable
from search_failover_local.formats import convert

_MOST_MEMORY = 2 * 1024**3


def main() -> None:
    gc.disable()  # everything is freed at once on exit
    if sys.platform == "linux":
        import resource

        if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_AS, (_MOST_MEMORY, _MOST_MEMORY))
    outcome: Converted | Moved | Unreadable
    try:
        outcome = convert(pickle.load(sys.stdin.buffer))
    except Unreadable as error:
        outcome = error
    except MemoryError:
        outcome = Refused("the page takes too much memory to convert")
    pickle.dump(outcome, sys.stdout.buffer)
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
