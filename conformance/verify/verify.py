"""Checks that the scheduler of a Kubernetes tree does nothing worse than its release.

It exits with 0 if so, with 1 if it finds a new fault, with 2 if the tree does not build or an
argument is wrong, and with 3 if it cannot decide. See docs/verify.md.
"""

import argparse
import fcntl
import hashlib
import json
import os
import signal
import sys
import time
import traceback
from pathlib import Path

from build import build_adapter, supported_minors
from program import Schedcheck, Undecided
from release import modelled_release
from report import EXIT_CODES, Report, clear, save, text_of
from stages import Effort, compare
from tree import BadInput, Tree, identify, minor_of


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev verify", description=__doc__)
    add = parser.add_argument
    add("folder", metavar="DIR", type=Path, help="a checkout, or a copy of k8s.io/kubernetes")
    add("version", metavar="VERSION", nargs="?", help="its release (default: from its changelog)")
    add("--fail-fast", action="store_true", help="stop at the first new fault")
    add("--out", metavar="DIR", type=Path, help="where to write the scenarios and report.json")
    add("--json", action="store_true", help="print the report as one JSON object")
    for flag, default, meaning in [
            ("--cases", 10_000, "the number of cases of drift"),
            ("--random", 300, "the number of random scenarios at each level"),
            ("--seed", 1, "the random seed"),
            ("--jobs", len(os.sched_getaffinity(0)), "how many commands to run at a time"),
            ("--time-limit", 600, "give up this many seconds after the build")]:
        add(flag, metavar="N", type=positive, default=default, help=f"{meaning} ({default})")
    # `./dev` gives these two: the program, and a folder for what is built.
    add("--schedcheck", type=Path, required=True, help=argparse.SUPPRESS)
    add("--work", type=Path, required=True, help=argparse.SUPPRESS)
    return parser.parse_intermixed_args()


def make_folder(folder: Path, tree: Tree) -> Path:
    folder = folder.resolve()
    if folder.is_relative_to(tree.folder):
        raise BadInput(f"{folder} is inside the tree, to which verify never writes")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def verify(tree: Tree, work: Path, arguments: argparse.Namespace) -> Report:
    schedcheck = Schedcheck(arguments.schedcheck.resolve())
    release = modelled_release(schedcheck, tree.versions)
    if release is None:
        raise Undecided(f"schedcheck does not model {tree.versions[0]}; see `list releases`")
    if minor_of(release.version) not in supported_minors():
        raise Undecided(f"the adapter builds only against {', '.join(supported_minors())}")
    staging = "its own" if tree.has_staging else "the published"
    print(f"verify: building {tree.folder} as {release}, with {staging} staging modules",
          file=sys.stderr)
    adapter = build_adapter(tree, release.version, work)
    started = time.monotonic()
    schedcheck.deadline = started + arguments.time_limit
    report = compare(schedcheck, tree.folder, adapter, release, Effort(
        arguments.cases, arguments.random, arguments.seed, arguments.jobs, arguments.fail_fast))
    report.seconds = time.monotonic() - started
    return report


def main(arguments: argparse.Namespace) -> int:
    tree = identify(arguments.folder, arguments.version)
    digest = hashlib.sha256(bytes(tree.folder)).hexdigest()[:8]
    work = make_folder(arguments.work / f"{tree.folder.name}-{digest}", tree)
    out = make_folder(arguments.out or work / "found", tree)
    with open(work / "lock", "w") as lock:
        # A second run on the same tree would replace the adapter under the first, so it waits.
        fcntl.flock(lock, fcntl.LOCK_EX)
        clear(out)
        try:
            report = verify(tree, work, arguments)
        except Undecided as reason:
            report = Report(tree.versions[0], undecided=[str(reason)])
        saved = save(report, out)
    print(json.dumps(saved, indent=2) if arguments.json else text_of(saved, out))
    return EXIT_CODES[report.verdict]


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(main(parse_arguments()))
    except (BadInput, OSError) as error:
        print(f"verify: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(EXIT_CODES["inconclusive"])
    except Exception:
        # Python's own exit code for this is 1, which would blame the tree.
        traceback.print_exc()
        sys.exit(EXIT_CODES["inconclusive"])
