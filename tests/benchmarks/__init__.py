"""The benchmark. Start it with tests/benchmarks/run."""

import support  # noqa: F401 (chooses the version of the typelib)
