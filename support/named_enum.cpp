#include "support/named_enum.hpp"

#include <sstream>

namespace schedcheck {

std::vector<std::string> splitAtCommas(const std::string& list) {
  std::vector<std::string> items;
  std::istringstream text(list);
  for (std::string item; std::getline(text >> std::ws, item, ',');)
    items.push_back(item.erase(item.find_last_not_of(' ') + 1));
  return items;
}

}  // namespace schedcheck
