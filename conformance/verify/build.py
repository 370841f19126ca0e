"""Builds the adapter, conformance/go/cmd/upstream, against a tree.

The build has a go.mod of its own, which requires only the tree. The adapter thus gets the versions
of all other modules that the tree asks for, and neither the tree nor our module is written to.
"""

import json
import os
import re
import subprocess
from pathlib import Path

from tree import BadInput, Tree, minor_of, read

GO_MODULE = Path(__file__).resolve().parents[1] / "go"
REPLACEMENT = re.compile(r"(?m)^(?:replace)?[ \t]+(\S+(?: v\S+)?) => (\S+(?: v\S+)?)")


def supported_minors() -> list[str]:
    files = (GO_MODULE / "cmd/upstream").glob("version_1_*.go")
    return sorted(file.stem.removeprefix("version_").replace("_", ".") for file in files)


def go_mod_for(tree: Tree, version: str) -> str:
    """Go ignores the replacements of a dependency, so this repeats those of the tree."""
    lines = ["module schedcheck",
             *re.findall(r"(?m)^go .*", read(GO_MODULE / "go.mod")),
             f"require k8s.io/kubernetes v{version}",
             f"replace k8s.io/kubernetes => {quoted(tree.folder)}"]
    for module, target in REPLACEMENT.findall(read(tree.folder / "go.mod")):
        if target.startswith("./staging/") and not tree.has_staging:
            target = f"{module} v0.{version.removeprefix('1.')}"
        elif target.startswith("."):
            target = quoted(tree.folder / target)
        lines.append(f"replace {module} => {target}")
    return "\n".join(lines) + "\n"


def quoted(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)


def build_adapter(tree: Tree, version: str, folder: Path) -> Path:
    adapter = folder / "upstream"
    (folder / "go.mod").write_text(go_mod_for(tree, version), encoding="utf-8")
    if not (folder / "go.sum").exists():
        (folder / "go.sum").write_text(read(tree.folder / "go.sum"), encoding="utf-8")
    # Leaving out the symbols halves the time of linking, which dominates a rebuild.
    command = ["go", "build", "-mod=mod", f"-modfile={folder / 'go.mod'}", "-buildvcs=false",
               f"-tags=kubernetes{minor_of(version)}", "-ldflags=-s -w", "-o", str(adapter),
               "./cmd/upstream"]
    built = subprocess.run(command, cwd=GO_MODULE, capture_output=True, text=True,
                           env=os.environ | {"GOFLAGS": "", "GOWORK": "off"})
    if built.returncode != 0:
        errors = re.sub(r"(?m)^go: downloading .*\n", "", built.stderr).rstrip()
        raise BadInput(f"the adapter does not build against {tree.folder}:\n{errors}")
    return adapter
