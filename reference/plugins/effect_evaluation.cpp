// Evaluates the `effects` of a plugin file. A `choose` splits the evaluation into branches.
#include <algorithm>
#include <map>

#include "model/api/defaults.hpp"
#include "reference/plugins/effect_rule.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// More outcomes than this cannot be numbered by the choice of a step.
constexpr std::size_t maxOutcomes = 4096;

struct EffectBranch {
  Snapshot cluster;
  Effects effects = {};
  /// The objects that the effects have written so far.
  std::map<ObjectKey, Value> written = {};

  bool hasFailed() const { return !effects.empty() && effects.back().verb == EffectVerb::Fail; }
};

using EffectBranches = std::vector<EffectBranch>;

/// Adds each way to extend `chosen` to `count` items, taking some first items of each later group.
void addSelections(std::span<const std::vector<Value>> groups, std::size_t count,
                   std::vector<Value> chosen, std::vector<Value>& all) {
  if (chosen.size() == count) return all.push_back(Value::list(std::move(chosen)));
  std::size_t left = 0;
  for (const std::vector<Value>& group : groups) left += group.size();
  if (chosen.size() + left < count || all.size() > maxOutcomes) return;
  const std::size_t before = chosen.size();
  const std::size_t most = std::min(groups.front().size(), count - before);
  chosen.insert(chosen.end(), groups.front().begin(),
                groups.front().begin() + static_cast<std::ptrdiff_t>(most));
  for (;; chosen.pop_back()) {
    addSelections(groups.subspan(1), count, chosen, all);
    if (chosen.size() == before) return;
  }
}

class EffectEvaluation {
  using enum EffectVerb;

 public:
  EffectEvaluation(const EffectInputs& inputs, std::vector<Value> parameters)
      : inputs_(inputs), locals_(std::move(parameters)) {}

  EffectBranches apply(std::span<const EffectRule> rules, EffectBranches branches) {
    for (const EffectRule& rule : rules) {
      EffectBranches next;
      for (EffectBranch& branch : branches) {
        if (branch.hasFailed() || (rule.when && !valueOf(*rule.when, branch).truth())) {
          next.push_back(std::move(branch));
        } else {
          std::ranges::move(apply(rule, std::move(branch)), std::back_inserter(next));
        }
      }
      if (next.size() > maxOutcomes) {
        throw InputError("a plugin's Reserve has more than the limit of " +
                         std::to_string(maxOutcomes) + " outcomes on one node");
      }
      branches = std::move(next);
    }
    return branches;
  }

 private:
  Value valueOf(const Expr& expr, const EffectBranch& branch) const {
    return Evaluator(inputs_.module, inputs_.pod, inputs_.arguments, branch.cluster)(expr, locals_);
  }

  Value valueOf(const PatchTemplate& patch, const EffectBranch& branch) const {
    if (patch.value) return valueOf(*patch.value, branch);
    Value::Entries fields;
    std::vector<Value> items;
    for (const PatchTemplate& part : patch.parts) {
      const Value value = valueOf(part, branch);
      if (!patch.isList) fields.emplace_back(part.key, value);
      if (part.isSpliced) std::ranges::copy(value.items(), std::back_inserter(items));
      if (patch.isList && !part.isSpliced) items.push_back(merged({}, value));
    }
    return fields.empty() ? Value::listOrNull(std::move(items)) : Value::map(std::move(fields));
  }

  Value patched(const EffectRule& rule, const Value& object, const EffectBranch& branch) const {
    return rule.set ? withDefaults(Object(merged(object, valueOf(*rule.set, branch)))).manifest
                    : object;
  }

  EffectBranches applyWith(const Value& local, const EffectRule& rule, EffectBranches branches) {
    locals_.push_back(local);
    branches = apply(rule.inner, std::move(branches));
    locals_.pop_back();
    return branches;
  }

  EffectBranches apply(const EffectRule& rule, EffectBranch branch) {
    const Value subject = valueOf(rule.subject, branch);
    EffectBranches branches;
    if (rule.form == EffectRule::Form::Choose) {
      for (const Value& chosen : selections(rule, subject, branch))
        std::ranges::move(applyWith(chosen, rule, {branch}), std::back_inserter(branches));
      return branches;
    }
    if (rule.form == EffectRule::Form::Single) applySingle(rule, subject, branch);
    branches.push_back(std::move(branch));
    if (rule.form == EffectRule::Form::Single) return branches;
    for (const Value& item : subject.items()) branches = applyWith(item, rule, std::move(branches));
    return branches;
  }

  std::vector<Value> selections(const EffectRule& rule, const Value& list,
                                const EffectBranch& branch) {
    std::vector<Value> keys;
    std::vector<std::vector<Value>> groups;
    Evaluator evaluate(inputs_.module, inputs_.pod, inputs_.arguments, branch.cluster);
    for (const Value& item : list.items()) {
      locals_.push_back(item);
      const Value key = rule.alike ? evaluate(*rule.alike, locals_) : Value::count(keys.size());
      locals_.pop_back();
      const auto group = static_cast<std::size_t>(std::ranges::find(keys, key) - keys.begin());
      if (appendUnique(keys, key)) groups.emplace_back();
      groups[group].push_back(item);
    }
    const std::int64_t count = rule.count ? valueOf(*rule.count, branch).number().whole() : 1;
    std::vector<Value> all;
    addSelections(groups, static_cast<std::size_t>(std::max<std::int64_t>(count, 0)), {}, all);
    return all;
  }

  static void assume(Kind cache, const Value& object, EffectBranch& branch) {
    branch.cluster.replace(cache, Object(object).name, object);
    branch.effects.push_back({Assume, object, cache});
  }

  void applySingle(const EffectRule& rule, const Value& subject, EffectBranch& branch) {
    if (rule.verb == Write) {
      write(rule, subject, branch);
    } else if (rule.verb == StartTimer) {
      branch.effects.push_back({StartTimer, inputs_.pod, {}, secondsOf(subject)});
    } else if (!rule.cache) {
      for (const Value& pod : subject.items()) branch.effects.push_back({rule.verb, pod});
    } else if (!subject.isNull() && rule.verb == Assume) {
      assume(*rule.cache, patched(rule, subject, branch), branch);
    } else if (!subject.isNull()) {
      const ObjectKey name = Object(subject).name;
      Value listed;
      for (const Value& one : branch.cluster.all(name.kind).items()) {
        if (!isFilledByEffects(*rule.cache) && Object(one).name == name) listed = one;
      }
      branch.cluster.replace(*rule.cache, name, listed);
      branch.effects.push_back({Restore, subject, *rule.cache});
    }
  }

  void write(const EffectRule& rule, const Value& subject, EffectBranch& branch) {
    if (subject.isNull()) return;
    const ObjectKey name = Object(subject).name;
    const Value stored =
        branch.written.contains(name) ? branch.written.at(name) : inputs_.stored(name);
    locals_.push_back(stored);
    if (stored.isNull() || (rule.failIf && valueOf(*rule.failIf, branch).truth())) {
      branch.effects.push_back({Fail, subject});
    } else {
      const Value& after = branch.written[name] = patched(rule, stored, branch);
      branch.effects.push_back({Write, after});
      if (rule.cache) assume(*rule.cache, after, branch);
    }
    locals_.pop_back();
  }

  const EffectInputs& inputs_;
  std::vector<Value> locals_;
};

}  // namespace

std::vector<Effects> applyEffects(std::span<const EffectRule> rules, const EffectInputs& inputs,
                                  std::vector<Value> parameters) {
  return mapToVector(
      EffectEvaluation(inputs, std::move(parameters)).apply(rules, {{inputs.cluster}}),
      &EffectBranch::effects);
}

}  // namespace schedcheck
