"""Helpers of the tests that run `conform` on conformance/round_scheduler.py.

The last argument of such a test is the path of the program.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROGRAM = Path(sys.argv.pop()).resolve()
KUBE = os.environ["SCHEDCHECK_KUBE_BIN"]
SCHEDULER = Path("conformance/round_scheduler.py").resolve()
CAPABILITIES = json.loads(Path("corpus/capabilities.json").read_text(encoding="utf-8"))
EVERYTHING = [row["name"] for row in CAPABILITIES["capabilities"]
              if row["seen"] == "api" and row.get("releases") != "none"]


def rounds(flags):
    """Returns the command that runs the scheduler with these flags.

    The scheduler reads no configuration, but a target with the capability `config` has to mention
    {config} in its command.
    """
    return ["env", "CONFIG={config}", sys.executable, "-B", str(SCHEDULER), *flags.split()]


def run_conform(folder, command, capabilities, cases, objects=(), flags=(), **keys):
    """Writes a Target file to the folder, and runs the cases on it.

    A case is a name in the corpus, or a Scenario.
    """
    target = {"apiVersion": "schedcheck/v1", "kind": "Target", "name": "rounds",
              "command": command, "capabilities": capabilities, **keys}
    if objects:
        target["objects"] = ["objects.json"]
        Path(folder, "objects.json").write_text(json.dumps({"kind": "List", "items": objects}))
    Path(folder, "target.json").write_text(json.dumps(target))
    paths = []
    for case in cases:
        if isinstance(case, str):
            paths.append(Path("corpus/scenarios/cluster", f"{case}.json"))
        else:
            paths.append(Path(folder, f"case-{len(paths)}.json"))
            paths[-1].write_text(json.dumps(case))
    done = subprocess.run(
        [PROGRAM, "conform", "--kube-bin", KUBE, "--target", Path(folder, "target.json"),
         *flags, *paths], capture_output=True, text=True, check=False)
    assert done.returncode in (0, 1, 3), done.stderr
    return done


def conform(command, capabilities, cases, objects=(), flags=(), **keys):
    """Returns the rows of the JSON report by their names."""
    with tempfile.TemporaryDirectory() as folder:
        done = run_conform(folder, command, capabilities, cases, objects, ["--json", *flags],
                           **keys)
    rows = {row["name"]: row for row in json.loads(done.stdout)["results"]}
    assert len(rows) == len(cases) or "--random" in flags, done.stdout
    return rows


def definition(kind):
    plural = kind.lower() + "s"
    version = {"name": "v1", "served": True, "storage": True,
               "schema": {"openAPIV3Schema": {"type": "object",
                                              "x-kubernetes-preserve-unknown-fields": True}}}
    return {"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{plural}.example.com"},
            "spec": {"group": "example.com", "scope": "Namespaced", "versions": [version],
                     "names": {"plural": plural, "kind": kind}}}


def scenario(name, *steps):
    """A case that starts with one node of one CPU."""
    node = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n1"},
            "status": {"allocatable": {"cpu": "1", "pods": "110"}}}
    return {"apiVersion": "schedcheck/v1", "kind": "Scenario", "name": name,
            "steps": [{"create": node}, *steps]}


def create_pod(name, cpu, **spec):
    container = {"name": "app", "image": "pause", "resources": {"requests": {"cpu": cpu}}}
    return {"create": {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name},
                       "spec": {"containers": [container], **spec}}}
