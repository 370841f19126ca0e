#include "support/symbol.hpp"

#include <cstring>
#include <functional>

#include "support/memo.hpp"

namespace schedcheck {
namespace {

struct Texts : Interner<std::string, std::hash<std::string>> {
  Texts() { intern(""); }
};

const Texts& texts() {
  static const Texts table;
  return table;
}

}  // namespace

Symbol::Symbol(const std::string& text) : number_(texts().intern(text)) {}

// Most arguments are string literals, so a small cache by address is tried before the table.
Symbol::Symbol(const char* text) {
  thread_local std::array<std::uint32_t, 512> recent{};
  std::uint32_t& guess = recent[mixHash(1, std::bit_cast<std::uintptr_t>(text)) % recent.size()];
  if (std::strcmp(texts()[guess].c_str(), text) != 0) guess = texts().intern(text);
  number_ = guess;
}

const std::string& Symbol::text() const {
  return texts()[number_];
}

}  // namespace schedcheck
