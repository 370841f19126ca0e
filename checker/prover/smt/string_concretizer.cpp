#include "checker/prover/smt/string_concretizer.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace schedcheck::prover {
namespace {

/// The form that `value` has in the replica with this index. `varieties` gives the number of
/// distinct values that each string takes among the replicas.
Value inReplica(const Value& value, const std::map<Symbol, std::size_t>& distinctCounts,
                std::size_t index) {
  if (value.shape() == Value::Shape::String) {
    const auto at = distinctCounts.find(value.symbol());
    return at != distinctCounts.end() && index < at->second ? replicaName(value.symbol(), index)
                                                            : value;
  }
  if (value.isList())
    return listOf(value.items(),
                  [&](const Value& item) { return inReplica(item, distinctCounts, index); });
  Value::Entries entries = value.entries();
  for (auto& [key, inner] : entries) inner = inReplica(inner, distinctCounts, index);
  return value.isMap() ? Value::map(std::move(entries)) : value;
}

}  // namespace

Symbol replicaName(Symbol name, std::size_t index) {
  return index == 0 ? name : Symbol(name.text() + "-" + std::to_string(index + 1));
}

StringConcretizer::StringConcretizer(StringTheory& strings, const z3::model& model,
                                     std::vector<Multiplicities::DistinctCount> distinctCounts)
    : strings_(strings), model_(model), distinctCounts_(std::move(distinctCounts)) {
  for (const auto& [literal, term] : strings.literals_) {
    chosen_.emplace(valueIdOf(literal), literal);
    taken_.insert(literal);
  }
}

Symbol StringConcretizer::concretize(const SymbolicString& text) {
  for (const auto& [when, literal] : text.cases) {
    if (when.holdsIn(model_)) return literal;
  }
  const unsigned value = valueIdOf(text);
  // The empty placeholder ends the recursion if the model makes a string a part of itself.
  if (chosen_.emplace(value, Symbol()).second) {
    const Symbol invented = invent(value);
    taken_.insert(chosen_[value] = invented);
  }
  return chosen_[value];
}

std::vector<Value> StringConcretizer::replicas(const Value& item, const Term& multiplicity) {
  if (!multiplicity) return {item};
  const Number wanted = countOf(multiplicity).valueIn(model_);
  if (wanted > Number::of(maxScenarioReplicas)) throw InputError("too many replicas");
  const auto count = static_cast<std::size_t>(wanted.whole());
  std::map<Symbol, std::size_t> distinctCounts;
  for (const Multiplicities::DistinctCount& one : distinctCounts_) {
    if (one.multiplicity == multiplicity)
      distinctCounts[concretize(one.text)] =
          static_cast<std::size_t>(one.count.valueIn(model_).whole());
  }
  // An item is identified by one of these fields, so each replica gets its own value. A literal is
  // left alone, because the plugin gives it a meaning that a renamed copy would lose.
  for (const Symbol identity : {"name", "key", "type"}) {
    const Symbol text = item[identity].symbol();
    if (!text.empty() && !strings_.literals_.contains(text)) distinctCounts.emplace(text, count);
  }
  std::vector<Value> all;
  for (std::size_t i = 0; i < count; ++i) {
    Value& replica = all.emplace_back(inReplica(item, distinctCounts, i));
    for (const Path& identity : {Path{"metadata", "name"}, Path{"metadata", "uid"}}) {
      if (!item.at(identity).isNull())
        replica = replica.with(identity, replicaName(item.at(identity).symbol(), i));
    }
  }
  return all;
}

std::string StringConcretizer::numbered(const std::string& stem) const {
  for (int number = 1;; ++number) {
    if (!taken_.contains(stem + std::to_string(number))) return stem + std::to_string(number);
  }
}

std::string StringConcretizer::invent(unsigned value) {
  for (const auto& [left, right, whole] : strings_.concatenations_) {
    if (valueIdOf(whole) != value || valueIdOf(left) == value || valueIdOf(right) == value)
      continue;
    const std::string first = concretize(left).text();
    return first + concretize(right).text();
  }
  for (const auto& [text, valid, number] : strings_.parses_) {
    if (!text.term || valueIdOf(text) != value || !valid.holdsIn(model_)) continue;
    std::string digits = std::to_string(number.valueIn(model_).whole());
    while (taken_.contains(digits)) digits.insert(digits[0] == '-' ? 1 : 0, "0");
    return digits;
  }

  const auto variable = std::ranges::find_if(
      strings_.variables_, [&](const auto& one) { return valueIdOf(one.first) == value; });
  std::string plain = numbered(variable == strings_.variables_.end() ? "x" : variable->second);
  std::string prefix;
  std::vector<std::string> parts;
  bool isPlainConsistent = true;
  for (const auto& [text, part, atStart, holds] : strings_.containments_) {
    if (!text.term || valueIdOf(text) != value || valueIdOf(part) == value) continue;
    const std::string partText = concretize(part).text();
    isPlainConsistent =
        isPlainConsistent && hasPart(plain, partText, atStart) == holds.holdsIn(model_);
    if (!holds.holdsIn(model_)) continue;
    parts.push_back(partText);
    if (atStart && partText.size() > prefix.size()) prefix = partText;
  }
  if (isPlainConsistent) return plain;
  std::ranges::stable_sort(parts, std::greater{}, &std::string::size);
  std::string made = prefix + "x";
  for (const std::string& part : parts) made += hasPart(made, part, false) ? "" : part + "x";
  return numbered(made);
}

}  // namespace schedcheck::prover
