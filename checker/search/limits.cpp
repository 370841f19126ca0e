#include "checker/search/limits.hpp"

#include <unistd.h>

#include <fstream>

namespace schedcheck::search {
namespace {

std::size_t residentBytes() {
  std::size_t total = 0;
  std::size_t resident = 0;
  std::ifstream("/proc/self/statm") >> total >> resident;
  return resident * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

}  // namespace

Stop Limits::reached(std::size_t moreBytes) const {
  if (isLate()) return Stop::TimeLimit;
  return residentBytes() + moreBytes > memoryBytes ? Stop::MemoryLimit : Stop::Complete;
}

}  // namespace schedcheck::search
