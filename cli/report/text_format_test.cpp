#include "cli/report/text_format.hpp"

#include <gtest/gtest.h>

namespace schedcheck {
namespace {

TEST(Printable, LeavesLettersAndEscapesWhatATerminalOrXmlWouldActOn) {
  EXPECT_EQ(printable("caf\u00e9 \U0001F600"), "caf\u00e9 \U0001F600");
  EXPECT_EQ(printable("\x1b[2J\u009b"), "\\x1b[2J\\x9b");
  EXPECT_EQ(printable(std::string("\xe2\x80") + "\xae\xef\xbf\xbe"), "\\u202e\\ufffe");
  EXPECT_EQ(printable("\xe9t\xc3"), "\\xe9t\\xc3");
}

TEST(ShellWord, QuotesOnlyWhatAShellWouldInterpret) {
  EXPECT_EQ(shellWord("found/a-1.json"), "found/a-1.json");
  EXPECT_EQ(shellWord("it's $HOME"), R"('it'\''s $HOME')");
}

TEST(TransformStrings, ReachesEveryStringButNoKey) {
  const auto sample = [](const char* text) {
    return Value::map({{"a", Value::list({text, Value::count(1)})}, {"b", text}});
  };
  EXPECT_EQ(transformStrings(sample("a"), [](const std::string& one) { return one + "!"; }),
            sample("a!"));
}

}  // namespace
}  // namespace schedcheck
