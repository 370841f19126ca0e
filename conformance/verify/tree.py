"""A Kubernetes source tree, and which release it is. Nothing here writes to it or needs git."""

import re
from dataclasses import dataclass
from pathlib import Path


class BadInput(Exception):
    """The arguments are wrong, or the tree does not build."""


@dataclass(frozen=True)
class Tree:
    folder: Path
    # The versions that the tree may be, the likelier one first.
    versions: tuple[str, ...]

    @property
    def has_staging(self) -> bool:
        """A copy of the module has a folder staging/ too, but no modules in it."""
        return (self.folder / "staging/src/k8s.io/api/go.mod").is_file()


def minor_of(version: str) -> str:
    return ".".join(version.split(".")[:2])


def read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""


def minor_in(folder: Path) -> str | None:
    """The minor release that component-base states, or else that of the newest changelog."""
    base = read(folder / "staging/src/k8s.io/component-base/version/base.go")
    if stated := re.search(r'DefaultKubeBinaryVersion = "(1\.\d+)"', base):
        return stated[1]
    names = " ".join(path.name for path in folder.glob("CHANGELOG/*.md"))
    minors = [int(minor) for minor in re.findall(r"CHANGELOG-1\.(\d+)\.md", names)]
    return f"1.{max(minors)}" if minors else None


def patches_in(folder: Path, minor: str) -> tuple[str, ...]:
    """Upstream writes a patch's changelog after it has tagged the patch.

    A tree whose changelog ends at 1.37.2 is therefore 1.37.3, or on its way there from 1.37.2.
    """
    changelog = read(folder / f"CHANGELOG/CHANGELOG-{minor}.md")
    listed = [int(patch) for patch in re.findall(rf"(?m)^# v{re.escape(minor)}\.(\d+)$", changelog)]
    patches = [max(listed) + 1, max(listed)] if listed else [0]
    return tuple(f"{minor}.{patch}" for patch in patches)


def identify(folder: Path, version: str | None) -> Tree:
    folder = folder.resolve()
    if not re.search(r"(?m)^module k8s\.io/kubernetes$", read(folder / "go.mod")):
        raise BadInput(f"{folder} has no go.mod of the module k8s.io/kubernetes")
    minor = minor_in(folder)
    if version is None:
        if minor is None:
            raise BadInput(f"{folder} does not say which release it is; give its VERSION")
        tree = Tree(folder, patches_in(folder, minor))
        # A module is always a tag, and needs the staging modules of that very tag.
        return tree if tree.has_staging else Tree(folder, tree.versions[:1])
    version = version.removeprefix("v")
    if not re.fullmatch(r"1\.\d+\.\d+(-(alpha|beta|rc)\.\d+)?", version):
        raise BadInput(f"{version} is no version such as 1.37.3")
    if minor not in (None, minor_of(version)):
        raise BadInput(f"{folder} is a tree of {minor}, and not of {version}")
    return Tree(folder, (version,))
