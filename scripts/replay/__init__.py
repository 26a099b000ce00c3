"""The replay benchmark: Loopsite's verdicts on real commits, beside the projects' own commands."""
