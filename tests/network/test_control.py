"""Interrupting, resuming and repeating a Network's training, which runs JAX in its own process."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from unittest import mock

import pytest

import pdmcore
from pdmcore import synthetic
from pdmcore._base.progress import Monitor
from pdmcore.errors import CancelledError
from pdmcore.model.parts.network import Convolution
from pdmcore.training.architecture import head
from pdmcore.training.methods.curriculum import window_curriculum
from pdmcore.training.methods.network import NetworkMethod
from pdmcore.training.network import checkpoint
from pdmcore.training.network.learner import Learner
from pdmcore.training.options import NetworkOptions

pytest.importorskip("jax")

TINY = pdmcore.Architecture(widths=[8], blocks=[0], side=32)
EXAMPLES = 1024


def few_hands(seed=0):
    hands = synthetic.hands(6, size=(96, 72), seed=seed)
    return pdmcore.Dataset(map(hands.image, range(6)), hands.shapes[:, ::7])


def learned(data, progress=False, **options):
    """The bytes of a tiny network's weights, as it was set aside and at the end."""
    method = NetworkMethod(NetworkOptions(**options))
    session = method.session(data, Monitor(method.phases, progress))
    trunk = TINY.trunk()
    graph = (*trunk, head("points", trunk[-1].output, 2 * session.basis.n_points))
    with Learner(session, "landmarks", graph, EXAMPLES) as learner:
        network = learner.train(window_curriculum(session, n_examples=0, side=32), "training")
    layers = [one for one in network.held_out + network.final if isinstance(one, Convolution)]
    return [one.weights.tobytes() + one.scales.tobytes() for one in layers]


def test_a_resumed_training_gives_the_same_network_on_any_number_of_threads(tmp_path, monkeypatch):
    data, shares = few_hands(), []

    def interrupt_late(phase, share):
        shares.extend([share] * (phase == "training"))
        if len(shares) == 7:
            raise InterruptedError

    monkeypatch.setattr(checkpoint, "SECONDS_APART", 0)
    with pytest.raises(InterruptedError):
        learned(data, interrupt_late, checkpoint=tmp_path / "work", threads=2)
    # The rounds that were saved cannot be drawn again without this noticing.
    drawn = []
    choose = Learner._draw_for
    monkeypatch.setattr(Learner, "_draw_for", lambda *all: drawn.append(all[1]) or choose(*all))
    resumed = learned(data, checkpoint=tmp_path / "work", threads=2)
    assert drawn == [6, 7]
    assert resumed == learned(data, threads=1)

    negatives = pdmcore.Dataset([255 - data.image(index) for index in range(6)], data.shapes)
    for other, options in [
        (few_hands(seed=50), {}),
        (negatives, {}),
        (data, {"backgrounds": [synthetic.background()]}),
    ]:
        with pytest.raises(pdmcore.Error, match="other pictures, labels or options"):
            learned(other, checkpoint=tmp_path / "work", **options)
    (tmp_path / "work" / "landmarks.npz").write_bytes(b"PK")
    with pytest.raises(pdmcore.Error, match="is damaged"):
        learned(data, checkpoint=tmp_path / "work")


def cancel_while_jax_loads():
    cancel, started = threading.Event(), []
    popen = subprocess.Popen

    def watched(*arguments, **options):
        started.append(popen(*arguments, **options))
        return started[-1]

    def progress(phase, share):
        if phase == "training":
            cancel.set()

    with mock.patch.object(subprocess, "Popen", watched), pytest.raises(CancelledError):
        pdmcore.Network.train(few_hands(), architecture=TINY, progress=progress, cancel=cancel)
    assert started[-1].returncode is not None


def test_a_cancellation_ends_the_process_of_jax():
    cancel_while_jax_loads()


def learn_in_a_worker():
    assert learned(few_hands())


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "fork"), reason="it needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_worker_can_train_after_its_parent_has():
    learn_in_a_worker()
    worker = multiprocessing.get_context("fork").Process(target=learn_in_a_worker)
    worker.start()
    worker.join(120)
    worker.kill()
    assert worker.exitcode == 0


PRESSED = """
import sys, pdmcore
def progress(phase, share):
    print(phase, flush=True)
pdmcore.Network.train(pdmcore.synthetic.hands(6, size=(96, 72)), progress=progress)
"""


@pytest.mark.skipif(os.name != "posix", reason="it signals a process group")
def test_ctrl_c_ends_a_training_with_no_crash():
    with subprocess.Popen(
        [sys.executable, "-c", PRESSED],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A test runner in the background ignores this signal, and its children would too.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as program:
        try:
            rounds = (line for line in program.stdout if line == "training\n")
            next(rounds), next(rounds)  # The first round is now being compiled.
            os.killpg(program.pid, signal.SIGINT)
            # JAX's process shares standard error, so this ends only once that has gone too.
            _, errors = program.communicate(timeout=60)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(program.pid, signal.SIGKILL)
    assert program.returncode == -signal.SIGINT
    assert errors.count("Traceback") == 1
