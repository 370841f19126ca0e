#include "conformance/process/log_excerpt.hpp"

#include <algorithm>
#include <regex>

#include "conformance/process/process.hpp"

namespace schedcheck::conformance {

std::vector<std::string> crashIn(const std::string& log, std::size_t count) {
  // These are how Go, klog and Rust begin such a line.
  static const std::regex crash(R"(^(panic: |fatal error: |F\d{4} \d\d:|thread '.*panicked))");
  constexpr std::size_t longestDump = 20'000;
  std::vector<std::string> lines = lastLines(log, longestDump);
  const auto last = std::find_if(lines.rbegin(), lines.rend(), [](const std::string& line) {
    return std::regex_search(line, crash, std::regex_constants::match_continuous);
  });
  if (last == lines.rend()) return {};
  lines.erase(lines.begin(), last.base() - 1);
  lines.resize(std::min(lines.size(), count));
  return lines;
}

std::vector<std::string> excerptOf(const std::string& log, std::size_t count) {
  const std::vector<std::string> crash = crashIn(log, count);
  return crash.empty() ? lastLines(log, count) : crash;
}

}  // namespace schedcheck::conformance
