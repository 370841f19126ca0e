"""Runs the program schedcheck, and reads its JSON reports."""

import json
import shlex
import subprocess
import threading
import time
from pathlib import Path
from typing import Any

Json = dict[str, Any]


class Undecided(Exception):
    """A command gave no report, or was not run to its end."""


class Cancelled(Exception):
    """The result of a command is no longer needed."""


class Schedcheck:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.deadline = float("inf")
        self.cancelled = threading.Event()

    def command(self, *words: str) -> str:
        """The command line, for a shell."""
        return shlex.join([str(self.path), *words])

    def accepts(self, *words: str) -> bool:
        return subprocess.run([self.path, *words], input=b"", capture_output=True).returncode == 0

    def report(self, *words: str) -> Json:
        self.require_time()
        with subprocess.Popen([self.path, *words, "--json"], stdin=subprocess.DEVNULL, text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
            try:
                output, errors = self.wait_for(process)
            except BaseException:
                # On SIGTERM schedcheck ends its adapter too.
                process.terminate()
                process.communicate()
                raise
        try:
            report: Json = json.loads(output)
        except ValueError:
            raise Undecided(f"`{words[0]}` exited with {process.returncode} and no report: "
                            f"{errors.strip()}") from None
        return report

    def wait_for(self, process: "subprocess.Popen[str]") -> tuple[str, str]:
        while True:
            try:
                return process.communicate(timeout=0.2)
            except subprocess.TimeoutExpired:
                self.require_time()

    def require_time(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled
        if time.monotonic() > self.deadline:
            raise Undecided("time ran out; see --time-limit")
