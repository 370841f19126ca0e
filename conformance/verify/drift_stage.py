"""Compares the tree's plugins with the release's plugin files, by `schedcheck drift`.

The cases are divided into batches with seeds of their own. Batches can run side by side, and a
frequent difference shows in the first seconds.
"""

import re

from comparison import ROOT, TIMEOUT, Comparison
from program import Json
from release import FixFound, Release

BATCH = 1000


def summary_of(reason: str, release: Release) -> str:
    """Says what a difference means for the scheduler, before it gives drift's own words."""
    if re.search(r"by the real plugin \S+ does not queue the pod", reason):
        meaning = "A wake-up is missing"
    elif re.search(r"by the real plugin \S+ queues the pod", reason):
        meaning = "There is an extra wake-up"
    elif re.search(r"registered|has a hint", reason):
        meaning = "The registrations differ"
    else:
        meaning = "The plugin answers differently"
    return f"{meaning}: {reason.replace('by the file', f'in {release}')}".replace(
        "by the real plugin", "in the tree")


class DriftStage:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison
        # A plugin is compared until its first difference.
        self.finished: set[str] = set()
        self.exercised: set[str] = set()
        self.batches = 0

    def words(self, plugins: list[str], release: Release, seed: int, cases: int) -> list[str]:
        return ["drift", self.comparison.adapter_flag(*plugins), *release.flags(),
                f"--seed={seed}", f"--cases={cases}"]

    def run_batch(self, seed: int, cases: int) -> None:
        comparison = self.comparison
        plugins = [plugin for plugin in comparison.plugins if plugin not in self.finished]
        if not plugins:
            return
        words = self.words(plugins, comparison.release, seed, cases)
        results = comparison.schedcheck.report(*words, TIMEOUT)["results"]
        for result in results:
            if result["outcome"] == "pass":
                self.exercised.add(result["name"])
            elif result["outcome"] == "fail" or result.get("scenario"):
                self.add_difference(result, seed)
            # A batch may have no case for some plugin. `finish` requires that another one has.
            elif not result["reason"].startswith("no case had"):
                self.finished.add(result["name"])
                comparison.report.undecided.append(f"drift of {result['name']}: {result['reason']}")
        comparison.count("drift cases", max(result["cases"] for result in results))
        with comparison.lock:
            self.batches += 1

    def add_difference(self, result: Json, seed: int) -> None:
        comparison, plugin, cases = self.comparison, result["name"], result["cases"] + 1
        with comparison.lock:
            if plugin in self.finished:
                return
            self.finished.add(plugin)
        file = (ROOT / f"reference/plugins/in_tree/{plugin}.yaml").read_text(encoding="utf-8")
        for defect in comparison.untested_defects:
            if f"\n  {defect}:" in file:
                words = self.words([plugin], comparison.release.without(defect), seed, cases)
                again = comparison.schedcheck.report(*words, TIMEOUT)["results"][0]
                if again["outcome"] != "fail" and again["cases"] == cases:
                    raise FixFound(defect)
        comparison.add_fault("drift", plugin, summary_of(result["reason"], comparison.release),
                             result.get("scenario"),
                             self.words([plugin], comparison.release, seed, cases))

    def finish(self) -> None:
        """Agreement on all batches means nothing for a plugin that none of them exercised."""
        for plugin in sorted(set(self.comparison.plugins) - self.exercised - self.finished):
            self.comparison.report.undecided.append(
                f"drift of {plugin}: no case had a rejection and a hint; see --cases")
