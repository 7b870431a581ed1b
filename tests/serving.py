"""`rulebound serve` as a process, on a free port of loopback."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager


@contextmanager
def serving(*words, **environment):
    """Yields its URL and its process."""
    command = [sys.executable, "-m", "rulebound", "serve", "--port", "0", *map(str, words)]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, env=os.environ | environment
    ) as process:
        try:
            yield re.search(r"http://\S+(?=/ )", process.stderr.readline())[0], process
        finally:
            process.terminate()
        assert "Traceback" not in (errors := process.stderr.read()), errors
