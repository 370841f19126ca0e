#include "checker/prover/smt/string_concretizer.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace schedcheck::prover {
namespace {

/// The value in the replica with this index. `varieties` says how many values a string takes.
Value varied(const Value& value, const std::map<Symbol, std::size_t>& varieties,
             std::size_t index) {
  if (value.shape() == Value::Shape::String) {
    const auto at = varieties.find(value.symbol());
    return at != varieties.end() && index < at->second ? replicaName(value.symbol(), index) : value;
  }
  if (value.isList())
    return listOf(value.items(), [&](const Value& item) { return varied(item, varieties, index); });
  Value::Entries entries = value.entries();
  for (auto& [key, inner] : entries) inner = varied(inner, varieties, index);
  return value.isMap() ? Value::map(std::move(entries)) : value;
}

}  // namespace

Symbol replicaName(Symbol name, std::size_t index) {
  return index == 0 ? name : Symbol(name.text() + "-" + std::to_string(index + 1));
}

Spelling::Spelling(Strings& strings, const z3::model& model,
                   std::vector<Multiplicities::Variety> varieties)
    : strings_(strings), model_(model), varieties_(std::move(varieties)) {
  for (const auto& [literal, term] : strings.literals_) {
    spelled_.emplace(classOf(literal), literal);
    taken_.insert(literal);
  }
}

unsigned Spelling::classOf(const Text& text) {
  return model_.eval(strings_.termOf(text), true).id();
}

Symbol Spelling::of(const Text& text) {
  for (const auto& [when, literal] : text.cases) {
    if (when.holdsIn(model_)) return literal;
  }
  const unsigned value = classOf(text);
  // The empty entry ends the recursion if a model has a string as a part of itself.
  if (spelled_.emplace(value, Symbol()).second) {
    const Symbol invented = invent(value);
    taken_.insert(spelled_[value] = invented);
  }
  return spelled_[value];
}

std::vector<Value> Spelling::replicas(const Value& item, const Term& multiplicity) {
  if (!multiplicity) return {item};
  const Number wanted = countOf(multiplicity).valueIn(model_);
  if (wanted > Number::of(mostStagedReplicas)) throw InputError("too many replicas");
  const auto count = static_cast<std::size_t>(wanted.whole());
  std::map<Symbol, std::size_t> varieties;
  for (const Multiplicities::Variety& one : varieties_) {
    if (one.multiplicity == multiplicity)
      varieties[of(one.text)] = static_cast<std::size_t>(one.count.valueIn(model_).whole());
  }
  // A string that the plugin spells out has a meaning, which another spelling would not have.
  for (const Symbol identity : {"name", "key", "type"}) {
    const Symbol text = item[identity].symbol();
    if (!text.empty() && !strings_.literals_.contains(text)) varieties.emplace(text, count);
  }
  std::vector<Value> all;
  for (std::size_t i = 0; i < count; ++i) {
    Value& replica = all.emplace_back(varied(item, varieties, i));
    for (const Path& identity : {Path{"metadata", "name"}, Path{"metadata", "uid"}}) {
      if (!item.at(identity).isNull())
        replica = replica.with(identity, replicaName(item.at(identity).symbol(), i));
    }
  }
  return all;
}

std::string Spelling::numbered(const std::string& stem) const {
  for (int number = 1;; ++number) {
    if (!taken_.contains(stem + std::to_string(number))) return stem + std::to_string(number);
  }
}

std::string Spelling::invent(unsigned value) {
  for (const auto& [left, right, whole] : strings_.concatenations_) {
    if (classOf(whole) != value || classOf(left) == value || classOf(right) == value) continue;
    const std::string first = of(left).text();
    return first + of(right).text();
  }
  for (const auto& [text, valid, number] : strings_.parses_) {
    if (!text.term || classOf(text) != value || !valid.holdsIn(model_)) continue;
    std::string digits = std::to_string(number.valueIn(model_).whole());
    while (taken_.contains(digits)) digits.insert(digits[0] == '-' ? 1 : 0, "0");
    return digits;
  }

  const auto variable = std::ranges::find_if(
      strings_.variables_, [&](const auto& one) { return classOf(one.first) == value; });
  std::string plain = numbered(variable == strings_.variables_.end() ? "x" : variable->second);
  std::string prefix;
  std::vector<std::string> parts;
  bool suits = true;
  for (const auto& [text, part, atStart, holds] : strings_.containments_) {
    if (!text.term || classOf(text) != value || classOf(part) == value) continue;
    const std::string spelled = of(part).text();
    suits = suits && hasPart(plain, spelled, atStart) == holds.holdsIn(model_);
    if (!holds.holdsIn(model_)) continue;
    parts.push_back(spelled);
    if (atStart && spelled.size() > prefix.size()) prefix = spelled;
  }
  if (suits) return plain;
  std::ranges::stable_sort(parts, std::greater{}, &std::string::size);
  std::string made = prefix + "x";
  for (const std::string& part : parts) made += hasPart(made, part, false) ? "" : part + "x";
  return numbered(made);
}

}  // namespace schedcheck::prover
