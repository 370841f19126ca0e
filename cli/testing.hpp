// Runs the whole program in a test, with a folder for its files.
#pragma once

#include <gmock/gmock.h>

#include <sstream>

#include "cli/commands.hpp"
#include "conformance/process/process.hpp"
#include "model/data/document.hpp"

namespace schedcheck {

class WholeProgram : public testing::Test {
 protected:
  int run(std::vector<std::string> words, bool interactive = false) {
    out_.str("");
    err_.str("");
    return runProgram(std::move(words), {out_, err_, interactive});
  }

  std::string path(const std::string& name) const { return folder_.path() / name; }
  std::string file(const std::string& name, const std::string& text) const {
    return folder_.write(name, text);
  }
  Document json() const { return parseDocuments("report.json", out_.str()).at(0); }

  conformance::TemporaryFolder folder_;
  std::ostringstream out_;
  std::ostringstream err_;
};

}  // namespace schedcheck
