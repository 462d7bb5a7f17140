"""The benchmark. Start it with tests/benchmarks/run; case.py says how to add to it."""
