"""Runs the stages, the cheapest and most telling first, and starts again when one finds a fix."""

import json
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from check_stage import WORLDS, check_world
from comparison import Comparison
from corpus_stage import run_corpus
from drift_stage import BATCH, DriftStage
from program import Cancelled, Schedcheck, Undecided
from random_stage import LEVELS, run_random
from release import FixFound, Release
from report import Report

# Each batch takes the next seed, so two values of --seed have to be far apart.
SEEDS_PER_RUN = 100_000

Task = tuple[str, Callable[[], None]]


@dataclass(frozen=True)
class Effort:
    cases: int
    random: int
    seed: int
    jobs: int
    fail_fast: bool


def plugins_of(schedcheck: Schedcheck, adapter: Path, release: Release) -> list[str]:
    request = json.dumps({"id": 1, "hello": {"protocol": 1}}) + "\n"
    try:
        hello = json.loads(subprocess.run([adapter], input=request, capture_output=True, text=True,
                                          check=True, timeout=60).stdout)
    except (subprocess.SubprocessError, ValueError) as error:
        log = getattr(error, "stderr", None) or error
        raise Undecided(f"the adapter does not start: {log}") from None
    if hello["release"] != release.version:
        raise Undecided(f"the adapter is one of {hello['release']}, and not of {release.version}")
    modelled = {plugin["name"] for plugin in schedcheck.report("list", "plugins")["plugins"]}
    if plugins := [plugin for plugin in hello["plugins"] if plugin in modelled]:
        return plugins
    raise Undecided("the adapter serves no plugin that schedcheck models")


def run_tasks(comparison: Comparison, effort: Effort, tasks: list[Task]) -> None:
    cancelled = comparison.schedcheck.cancelled

    def run(name: str, task: Callable[[], None]) -> None:
        if cancelled.is_set():
            return
        print(f"verify: {name}", file=sys.stderr)
        try:
            task()
        except Cancelled:
            pass
        except Undecided as reason:
            comparison.report.undecided.append(str(reason))
        except Exception:
            cancelled.set()
            raise
        if effort.fail_fast and comparison.report.faults:
            cancelled.set()

    with ThreadPoolExecutor(effort.jobs) as pool:
        try:
            for future in [pool.submit(run, *task) for task in tasks]:
                future.result()
        except KeyboardInterrupt:
            cancelled.set()
            comparison.report.undecided.append("the run was interrupted")


def run_stages(comparison: Comparison, effort: Effort) -> None:
    seed, drift = effort.seed * SEEDS_PER_RUN, DriftStage(comparison)
    batches: list[Task] = [
        (f"drift, from case {start + 1}",
         partial(drift.run_batch, seed + start // BATCH, min(BATCH, effort.cases - start)))
        for start in range(0, effort.cases, BATCH)]
    random: list[Task] = [(f"random scenarios, {level} level",
                           partial(run_random, comparison, level, seed, effort.random))
                          for level in LEVELS]
    worlds: list[Task] = [(f"check, {world}", partial(check_world, comparison, world))
                          for world, plugins in WORLDS.items()
                          if set(plugins) & set(comparison.plugins)]
    # The corpus runs alone, because it tells the other stages which defects the tree has fixed.
    run_tasks(comparison, effort, [("the corpus", partial(run_corpus, comparison))])
    run_tasks(comparison, effort, batches[:1] + random + worlds + batches[1:])
    if drift.batches == len(batches):
        drift.finish()


def compare(schedcheck: Schedcheck, tree: Path, adapter: Path, release: Release,
            effort: Effort) -> Report:
    """Each round takes at least one more defect off the release, so the rounds end."""
    plugins = plugins_of(schedcheck, adapter, release)
    descriptions = {defect["name"]: defect["description"]
                    for defect in schedcheck.report("list", "defects")["defects"]}
    while True:
        report = Report(str(release), {one: descriptions[one] for one in sorted(release.fixed)})
        try:
            run_stages(Comparison(schedcheck, tree, adapter, plugins, release, report), effort)
            return report
        except FixFound as fix:
            assert not release.fixed.issuperset(fix.defects)
            release = release.without(*fix.defects)
            schedcheck.cancelled.clear()
            print(f"verify: starting again, with {release}", file=sys.stderr)
