"""The benchmarks, for pytest-benchmark. Each checks the answer that it times."""
