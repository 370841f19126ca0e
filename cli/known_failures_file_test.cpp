#include "cli/known_failures_file.hpp"

#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>

#include "cli/atomic_write.hpp"
#include "conformance/process/process.hpp"

namespace schedcheck {
namespace {

using testing::HasSubstr;

constexpr const char* header = "# Ours.\napiVersion: schedcheck/v1\nkind: KnownFailures\n";

/// Returns the file after the entry `gone` is dropped, `kept` becomes a crash, and `new` is added.
std::string updated(const std::string& text) {
  const conformance::TemporaryFolder folder;
  const std::string path = folder.path() / "known.yaml";
  writeAtomically(path, text);
  KnownFailures known = parseKnownFailures(readListToUpdate(path));
  known.erase("gone");
  if (known.contains("kept")) known["kept"].isCrash = true;
  known["new"] = {std::string(60, 'x') + ": it # waits " + std::string(60, 'y'), {}, {{"a, b"}}};
  writeKnownFailures(path, known);
  const KnownFailures read = parseKnownFailures(readListToUpdate(path));
  EXPECT_EQ(read.size(), known.size());
  EXPECT_EQ(read.at("new").reason, known["new"].reason);
  EXPECT_EQ(read.at("new").workloads, known["new"].workloads);
  EXPECT_TRUE(!read.contains("kept") || read.at("kept").isCrash);
  return conformance::contentsOf(path);
}

TEST(KnownFailuresFile, AnUpdateKeepsTheCommentsOfYamlInEveryLayout) {
  for (const std::string& failures : std::vector<std::string>{
           "failures:\n- name: gone\n  reason: >-\n    Old.\n# Why.\n- {name: kept}\n",
           "failures:\n  # Why.\n  - name: kept\n  - name: gone",
           "failures: [{name: gone},  # Why.\n  {name: kept}]\n",
           "failures: [{name: kept}, {name: gone},]  # Why.\n", "failures: []  # Why.\n",
           "failures:  # Why.\n", "failures: null  # Why.\n",
           "failures:\n- name: gone\n# Why.\n---\n" + std::string(header)}) {
    const std::string text = header + failures;
    for (const std::string& saved : {text, boost::replace_all_copy(text, "\n", "\r\n")})
      EXPECT_THAT(updated(saved), testing::AllOf(HasSubstr("# Ours."), HasSubstr("# Why.")));
  }
}

TEST(KnownFailuresFile, AnEntryWhoseAnchorIsInUseIsNotRemoved) {
  const std::string failures =
      "failures:\n- {name: gone, reason: &r x}\n- {name: kept, reason: *r}";
  EXPECT_THAT([&] { updated(header + failures); },
              testing::ThrowsMessage<InputError>(HasSubstr("anchors; write them out")));
}

TEST(KnownFailuresFile, JsonStaysJsonAndKeepsItsDescription) {
  EXPECT_THAT(updated(R"({"apiVersion": "schedcheck/v1", "kind": "KnownFailures",
      "description": "Ours.", "failures": [{"name": "kept"}, {"name": "gone"}]})"),
              HasSubstr(R"("description": "Ours.")"));
}

}  // namespace
}  // namespace schedcheck
