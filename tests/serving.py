"""`rulebound serve` or `open` as a process, on a free port of loopback."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(*words, command="serve", **environment):
    """Yields its URL and its process."""
    line = [sys.executable, "-m", "rulebound", command, "--port", "0", *map(str, words)]
    with subprocess.Popen(line, stderr=subprocess.PIPE, text=True, env=os.environ | environment) as process:
        try:
            yield re.search(r"http://\S+(?=/ )", process.stderr.readline())[0], process
        finally:
            process.terminate()
        assert "Traceback" not in (errors := process.stderr.read()), errors
