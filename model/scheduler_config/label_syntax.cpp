#include "model/scheduler_config/label_syntax.hpp"

#include <string>

namespace schedcheck::scheduler_config {
namespace {

constexpr std::string_view alphanumerics =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
constexpr std::string_view lowerAlphanumerics = alphanumerics.substr(26);

/// The punctuation may stand anywhere but at the ends.
bool isWord(std::string_view text, std::string_view letters, const char* punctuation) {
  return text.find_first_of(letters) == 0 && text.find_last_of(letters) == text.size() - 1 &&
         text.find_first_not_of(std::string(letters) + punctuation) == text.npos;
}

bool isSubdomain(std::string_view text) {
  const std::size_t dot = text.find('.');
  return text.size() <= 253 && isWord(text.substr(0, dot), lowerAlphanumerics, "-") &&
         (dot == text.npos || isSubdomain(text.substr(dot + 1)));
}

}  // namespace

bool isQualifiedName(std::string_view text) {
  const std::size_t slash = text.find('/');
  const std::string_view name = text.substr(slash + 1);
  return (slash == text.npos || isSubdomain(text.substr(0, slash))) && !name.empty() &&
         isLabelValue(name);
}

bool isLabelValue(std::string_view text) {
  return text.empty() || (text.size() <= 63 && isWord(text, alphanumerics, "-_."));
}

}  // namespace schedcheck::scheduler_config
