"""Runs the corpus on the tree and on the reference, and compares the outcomes case by case.

The reference says which cases the release fails, so no list has to be kept for each patch. A case
that only the tree passes names the defects that the tree may have fixed.
"""

import json

from comparison import ROOT, TIMEOUT, Comparison, failing_step
from program import Json, Undecided
from release import FixFound

# An endless loop costs seconds in each case, so the corpus stops after a shard that has a crash.
SHARDS = 8


def results_of(comparison: Comparison, *flags: str) -> dict[str, Json]:
    report = comparison.schedcheck.report("conform", *flags, TIMEOUT)
    return {result["name"]: result for result in report["results"]}


def scenario_of(result: Json) -> Json:
    file = ROOT / "corpus/scenarios" / result["level"] / f"{result['name']}.json"
    scenario: Json = json.loads(file.read_text(encoding="utf-8"))
    return scenario


def fixes_shown_by(comparison: Comparison, passed: Json) -> list[str]:
    """The fewest of a case's defects without which the reference passes it too."""
    release = comparison.release
    named = [defect for defect in passed["defects"] if defect in release.remaining()]
    for defects in [*([one] for one in named), named]:
        result = comparison.run_on_reference(scenario_of(passed), release.without(*defects))
        if result["outcome"] == "pass":
            return defects
    return []


def compare_case(comparison: Comparison, actual: Json, expected: Json, shipped: Json) -> None:
    """`expected` is the result of the release less the tree's fixes, `shipped` of the release."""
    name, report = actual["name"], comparison.report
    if actual["outcome"] == "inconclusive":
        report.undecided.append(f"the case {name}: {actual['reason']}")
    elif expected["outcome"] not in ("pass", "fail") and actual["outcome"] == "fail":
        report.undecided.append(f"the case {name} fails, and the reference cannot run it: "
                                f"{expected['reason']}")
    elif failing_step(actual) < min(failing_step(expected), failing_step(shipped)):
        comparison.add_failed_case("corpus", name, actual["reason"], scenario_of(actual))
    elif (actual["outcome"], expected["outcome"], shipped["outcome"]) == ("fail", "pass", "fail"):
        report.notes.append(f"the fix is incomplete, since the case {name} still fails")
    elif (actual["outcome"], expected["outcome"]) == ("pass", "fail"):
        report.notes.append(f"the tree passes the case {name}, which {comparison.release} fails")


def run_corpus(comparison: Comparison) -> None:
    release = comparison.release
    actual: dict[str, Json] = {}
    for shard in range(SHARDS):
        actual |= results_of(comparison, comparison.adapter_flag(), f"--shard={shard}/{SHARDS}")
        for name, result in actual.items():
            if panic := comparison.panic_of(result):
                comparison.add_failed_case("corpus", name, panic, scenario_of(result))
                # Without the corpus the tree's fixes are unknown, so no other stage can run.
                comparison.schedcheck.cancelled.set()
                raise Undecided("the run has stopped at the crash")
    expected = results_of(comparison, comparison.reference_flag(release))
    shipped = (results_of(comparison, comparison.reference_flag(release.as_shipped()))
               if release.fixed else expected)
    if not actual.keys() == expected.keys() == shipped.keys():
        raise Undecided("the corpus was not run to its end")
    decided = [result for result in actual.values() if result["outcome"] in ("pass", "fail")]
    failed_by_release = [one for one in decided if expected[one["name"]]["outcome"] == "fail"]
    if fixed := [defect for result in failed_by_release if result["outcome"] == "pass"
                 for defect in fixes_shown_by(comparison, result)]:
        raise FixFound(*fixed)
    tested = {defect for result in failed_by_release for defect in result["defects"]}
    comparison.untested_defects = [one for one in release.remaining() if one not in tested]
    for name, result in actual.items():
        compare_case(comparison, result, expected[name], shipped[name])
    comparison.count("cases of the corpus", len(decided))
    if not decided:
        raise Undecided("no case of the corpus was decided")
