"""The layering of the C++ source: no file includes a header of a folder that comes after its own.

The order is the table of folders in docs/architecture.md, so the manual cannot drift from it.
"""

import re
import unittest
from collections import Counter
from pathlib import Path

MOST_UNITS = 25
MOST_UNITS_IN_CHECKER = 12
ORDER = re.findall(r"^\| `([a-z_/]+)/` \|", Path("docs/architecture.md").read_text(), re.M)
SOURCES = {str(path): path.read_text() for layer in {folder.split("/")[0] for folder in ORDER}
           for path in Path(layer).rglob("*.[ch]pp")}


def folder_of(path):
    return str(Path(path).parent)


def is_test(path):
    return path.endswith(("_test.cpp", "/testing.hpp"))


def may_include(path, header):
    own, other = folder_of(path), folder_of(header)
    if is_test(header) and not is_test(path):
        return False
    # A test program links its whole top-level folder, and may use all of it.
    if is_test(path) and own.split("/")[0] == other.split("/")[0]:
        return True
    # The search engine knows nothing of Kubernetes.
    if own == "checker/search":
        return other in ("support", own)
    return ORDER.index(other) <= ORDER.index(own)


def faults(sources):
    found = []
    for path, text in sorted(sources.items()):
        if folder_of(path) not in ORDER:
            found.append(f"{path} is in no folder of docs/architecture.md")
            continue
        found += [f"{path} includes {header}"
                  for header in re.findall(r'^#include "(.*)"', text, re.M)
                  if not may_include(path, header)]
        if "#include <z3" in text and not path.startswith("checker/prover/") and not is_test(path):
            found.append(f"{path} includes Z3")
        if (not is_test(path)
                and path.startswith(("properties/", "checker/explore/", "checker/reduction/"))
                and re.search(r"\b(oldBug|mutant|proposedFix|hasDefect)\(", text)):
            found.append(f"{path} names a defect")
    return found


class Layers(unittest.TestCase):
    def test_every_include_points_downwards(self):
        self.assertIn("checker/search/breadth_first.cpp", SOURCES)
        self.assertEqual(faults(SOURCES), [])

    def test_each_kind_of_planted_fault_is_reported(self):
        for path, text in [("model/data/a.cpp", '#include "model/api/kind.hpp"'),
                           ("checker/search/a.cpp", '#include "model/data/value.hpp"'),
                           ("model/data/a_test.cpp", '#include "reference/state.hpp"'),
                           ("cli/a.cpp", '#include "support/testing.hpp"'),
                           ("checker/a.cpp", "#include <z3++.h>"),
                           ("properties/a.cpp", "release.oldBug(bug)"),
                           ("checker/new/a.cpp", "")]:
            self.assertEqual(len(faults({path: text})), 1, path)

    def test_no_folder_outgrows_its_subject(self):
        units = {path.rsplit(".", 1)[0] for path in SOURCES if not is_test(path)}
        sizes = Counter(map(folder_of, units))
        self.assertLessEqual(sizes["checker"], MOST_UNITS_IN_CHECKER)
        self.assertEqual({folder: size for folder, size in sizes.items() if size > MOST_UNITS}, {})


if __name__ == "__main__":
    unittest.main()
