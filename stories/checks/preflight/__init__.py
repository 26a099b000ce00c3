"""Runs suites and bindings at the target branch's head, before any story is implemented."""
