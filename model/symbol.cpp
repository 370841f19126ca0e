#include "model/symbol.hpp"

#include "model/memo.hpp"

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

const std::string& Symbol::text() const {
  return texts()[number_];
}

}  // namespace schedcheck
