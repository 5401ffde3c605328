"""Work sent to a real Dask cluster, of processes on the loopback address."""

import numpy as np
import pytest
from distributed import Client, LocalCluster
from threadpoolctl import threadpool_limits

import pdmcore
from tests.evaluation.mean_fitter import MeanFitter


@pytest.fixture(scope="module")
def executor():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        yield client.get_executor()


def test_a_cluster_gives_the_serial_results(executor, cascade, hands, tmp_path):
    hands.subset(range(10)).save(tmp_path / "photos")
    photos = pdmcore.Dataset.load(tmp_path / "photos")
    for run in (
        lambda **where: pdmcore.evaluate(cascade, hands, **where).points,
        lambda **where: pdmcore.cross_validate(MeanFitter, photos, **where).points,
        lambda **where: pdmcore.estimate_model_error(hands, splits=4, **where).split_errors,
    ):
        # As on a worker: the number of threads changes the order of a sum.
        with threadpool_limits(1):
            assert np.array_equal(run(executor=executor), run())
