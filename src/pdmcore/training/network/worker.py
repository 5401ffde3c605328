"""The far end of `RemoteDescent`. It ends when its caller does."""

import os
import pickle
import sys
from contextlib import suppress

from pdmcore.training.network.process import without_jax


def serve() -> None:
    """Makes a Descent from the first request, and answers each later one with a call of it."""
    requests = sys.stdin.buffer
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # Whatever a library prints is no reply.

    def reply(value: object) -> None:
        pickle.dump(value, replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()

    plan, threads = pickle.load(requests)
    try:
        from pdmcore.training.network.descent import Descent
    except (ImportError, RuntimeError) as error:  # JAX refuses an old processor with the second.
        reply(without_jax(str(error)))
        return
    descent = Descent(plan, threads)
    reply(None)
    while True:
        method, arguments = pickle.load(requests)
        reply(getattr(descent, method)(*arguments))


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        serve()
