"""The bubblewrap sandbox in which `loopsite work` starts an agent: see docs/agent-sandbox.md."""
