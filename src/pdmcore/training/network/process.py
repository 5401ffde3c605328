"""The process in which JAX runs. The caller's own never imports it.

JAX cannot be interrupted while it compiles, crashes if Python ends meanwhile, and hangs in a fork
of a process that has used it. A process of its own can simply be killed.
"""

import os
import pickle
import subprocess
import sys
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, Self

from pdmcore._base.progress import Monitor
from pdmcore.errors import DependencyError, Error
from pdmcore.training.network.plan import Plan

_SECONDS_BETWEEN_CHECKS = 0.1  # for a cancellation
_SETTINGS = {
    # Each call then runs on the thread that makes it, so that shards run side by side.
    "JAX_CPU_ENABLE_ASYNC_DISPATCH": "false",
    # XLA's own threads gain nothing on such small maps, and make sums depend on the cores.
    "XLA_FLAGS": "--xla_cpu_multi_thread_eigen=false",
    # On a GPU, JAX would take three quarters of the memory.
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
}


def require_jax() -> None:
    """Raises, saying why, unless JAX and Optax are installed."""
    for name in ("jax", "optax"):
        if find_spec(name) is None:
            raise without_jax(f"{name} is not installed")


def without_jax(cause: str) -> DependencyError:
    """The error for a machine on which no network can be trained."""
    return DependencyError(
        f"training a Network needs JAX and Optax, which cannot be loaded ({cause}). JAX has no "
        "build for Intel Macs or Windows on Arm; elsewhere, run pip install jax optax. "
        "A Network that was trained on another machine fits and tracks on this one"
    )


class RemoteDescent:
    """A `Descent` in a process that `worker.py` runs. Use it in a `with` block."""

    def __init__(self, plan: Plan, threads: int, monitor: Monitor) -> None:
        require_jax()
        self._monitor = monitor
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "pdmcore.training.network.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=_SETTINGS | os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            # A terminal's Ctrl-C is for the caller alone, who then ends this process.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._courier = ThreadPoolExecutor(1, thread_name_prefix="pdmcore-training")
        self._started = self._courier.submit(self._exchange, (plan, threads))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.kill()
        self._courier.shutdown(cancel_futures=True)
        with suppress(OSError):  # What was left to send cannot be flushed.
            self._process.__exit__(None, None, None)

    def send(self, method: str, *arguments: object) -> Future[Any]:
        """Queues a call of one of the Descent's methods."""
        return self._courier.submit(self._exchange, (method, arguments))

    def result(self, call: Future[Any]) -> Any:
        """Waits for a call, and meanwhile for a cancellation."""
        while wait([call], _SECONDS_BETWEEN_CHECKS).not_done:
            self._monitor.check()
        self._started.result()
        return call.result()

    def _exchange(self, request: object) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests is not None
        assert replies is not None
        try:
            pickle.dump(request, requests, pickle.HIGHEST_PROTOCOL)
            requests.flush()
            reply = pickle.load(replies)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise Error(
                f"the process that trains the network ended with status {self._process.wait()}: "
                "it may have run out of memory"
            ) from None
        if isinstance(reply, Error):
            raise reply
        return reply
