"""The release with which a tree is compared, less the defects that the tree is known to fix."""

from dataclasses import dataclass, replace

from program import Schedcheck


@dataclass(frozen=True)
class Release:
    version: str
    defects: tuple[str, ...]
    fixed: frozenset[str] = frozenset()

    def __str__(self) -> str:
        return self.version + (f" without {', '.join(sorted(self.fixed))}" if self.fixed else "")

    def remaining(self) -> list[str]:
        return [defect for defect in self.defects if defect not in self.fixed]

    def without(self, *defects: str) -> "Release":
        return replace(self, fixed=self.fixed.union(defects))

    def as_shipped(self) -> "Release":
        return replace(self, fixed=frozenset())

    def flags(self) -> list[str]:
        if not self.fixed:
            return [f"--release={self.version}"]
        return [f"--release={self.version}-ideal", *(f"--defect={one}" for one in self.remaining())]


class FixFound(Exception):
    """The tree behaves like the release without these defects, so the comparison starts again."""

    def __init__(self, *defects: str) -> None:
        self.defects = defects


def numbers_of(version: str) -> list[int]:
    return [int(number) for number in version.split(".") if number]


def is_among(version: str, releases: str) -> bool:
    """Reads ranges such as "..1.30, 1.31..1.36.3 hints on". Both gates are on from 1.34."""
    own = numbers_of(version)
    for term in releases.split(", "):
        if term != "none" and not term.endswith(" off"):
            ends = [numbers_of(end) for end in term.split()[0].split("..")]
            if ends[0] <= own and own[:len(ends[-1])] <= ends[-1]:
                return True
    return False


def modelled_release(schedcheck: Schedcheck, versions: tuple[str, ...]) -> Release | None:
    """The first of the versions that schedcheck models."""
    for version in versions:
        if schedcheck.accepts("serve", f"--release={version}"):
            defects = schedcheck.report("list", "defects")["defects"]
            return Release(version, tuple(defect["name"] for defect in defects
                                          if is_among(version, defect["releases"])))
    return None
