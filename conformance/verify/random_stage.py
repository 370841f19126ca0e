"""Compares the tree's scheduler with the reference on random scenarios of one level."""

from collections.abc import Iterator

from comparison import TIMEOUT, Comparison, failing_step
from program import Json, Undecided
from release import FixFound

LEVELS = ("queue", "cluster", "framework")


def batch_sizes(total: int) -> Iterator[int]:
    """Shrinking a difference takes seconds, and one mistake can show in every scenario.

    With batches that double, the first batch that has a difference seldom has more than two.
    """
    size = 1
    while total > 0:
        yield min(size, total)
        total, size = total - size, size * 2


def is_as_shipped(comparison: Comparison, difference: Json) -> bool:
    """Whether the release itself differs in the same way, as it does after an incomplete fix."""
    release, scenario = comparison.release, difference["scenario"]

    def fails_alike(result: Json) -> bool:
        return failing_step(result) == failing_step(difference)

    if release.fixed and fails_alike(comparison.run_on_reference(scenario, release.as_shipped())):
        return True
    for defect in comparison.untested_defects:
        if fails_alike(comparison.run_on_reference(scenario, release.without(defect))):
            raise FixFound(defect)
    return False


def add_difference(comparison: Comparison, result: Json, words: list[str]) -> None:
    name, reason, scenario = result["name"], result["reason"], result["scenario"]
    # Such a scenario has no expectation, so only the whole batch shows the difference again.
    if "earlier choices" in reason:
        comparison.add_fault("random", name, reason, scenario, words)
    else:
        comparison.add_failed_case("random", name, reason, scenario)


def run_random(comparison: Comparison, level: str, first_seed: int, total: int) -> None:
    for seed, size in enumerate(batch_sizes(total), first_seed):
        words = ["conform", comparison.adapter_flag(), *comparison.release.flags(),
                 f"--level={level}", f"--seed={seed}", f"--random={size}"]
        results = comparison.schedcheck.report(*words, TIMEOUT)["results"]
        comparison.count("random scenarios", len(results))
        for result in results:
            result["name"] = f"{level}-{result['name'].removeprefix('random-')}"
        if differences := [result for result in results if result["outcome"] == "fail"
                           and not is_as_shipped(comparison, result)]:
            # Further differences of this level mostly have the same cause.
            shortest = min(differences, key=lambda result: len(result["scenario"]["steps"]))
            return add_difference(comparison, shortest, words)
        for result in results:
            if panic := comparison.panic_of(result):
                return comparison.add_failed_case("random", result["name"], panic,
                                                  result["scenario"])
            if result["outcome"] not in ("pass", "fail"):
                comparison.report.undecided.append(
                    f"the random scenario {result['name']}: {result['reason']}")
        if len(results) < size:
            raise Undecided(f"the random scenarios of the {level} level were not run to their end")
