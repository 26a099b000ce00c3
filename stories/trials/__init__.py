"""Preflight: runs suites and bindings at the target branch, before stories are implemented."""
