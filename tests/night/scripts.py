"""Inline Python scripts as agents for `loopsite work`."""

import fcntl
import json
import sys

BY_HAND = {"acceptance_criteria": ["It looks right"]}
RESULT_PREFIX = "RESULT "
PRELUDE = f"""
import json, os, signal, subprocess, sys, time, urllib.request
def call(verb, **body):
    url = f"{{os.environ['LOOPSITE_URL']}}/api/v1/stories/{{os.environ['LOOPSITE_STORY_ID']}}/"
    headers = {{"Authorization": f"Bearer {{os.environ['LOOPCTL_API_KEY']}}"}}
    urllib.request.urlopen(urllib.request.Request(url + verb, json.dumps(body).encode(), headers))
def print_result(value):
    print({RESULT_PREFIX!r} + json.dumps(value), flush=True)
def run_shell(script):
    subprocess.run(["sh", "-ec", script], check=True)
"""
HAND_IN = "call('request-review', branch='main')"


def work(script, *options, role="agent"):
    """Return the arguments of `work`, with one attempt unless `options` override it."""
    command = (sys.executable, "-c", PRELUDE + script)
    return ("work", "--role", role, "--attempts", 1, *options, "--", *command)


def read_result(lines):
    """Return the next value that the agent passed to `print_result`."""
    skipped_lines = []
    for line in lines:
        if line.startswith(RESULT_PREFIX):
            return json.loads(line.removeprefix(RESULT_PREFIX))
        skipped_lines.append(line)
    raise AssertionError("\n".join(["The agent printed no result.", *skipped_lines]))


def is_locked(path):
    with path.open() as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False
