#include "reference/framework/plugin_analysis.hpp"

#include <algorithm>
#include <functional>
#include <ranges>

#include "reference/plugins/compiled_plugin.hpp"
#include "reference/plugins/plugin_host.hpp"

namespace schedcheck {
namespace {

using Test = std::function<bool(const Expr&)>;

/// Searches a plugin's expressions, and the functions that they call, for one that passes a test.
class Finder {
 public:
  Finder(const CompiledPlugin& compiled, Test test) : compiled_(compiled), test_(std::move(test)) {}

  bool in(const Expr& expr) {
    return test_(expr) ||
           std::ranges::any_of(expr.operands, [&](const Expr& inner) { return in(inner); }) ||
           (expr.op == Op::Function && entered_.insert(expr.index).second &&
            in(compiled_.module.function(expr.index).body));
  }

  bool in(const std::optional<Expr>& expr) { return expr && in(*expr); }

  bool in(const std::vector<Rule>& rules) {
    return std::ranges::any_of(rules, [&](const Rule& rule) {
      return in(rule.condition) || in(rule.nodes) || in(rule.inner);
    });
  }

  bool in(const std::vector<EffectRule>& rules) {
    return std::ranges::any_of(rules, [&](const EffectRule& rule) {
      return std::ranges::any_of(expressionsOf(rule), [&](const Expr* one) { return in(*one); }) ||
             in(rule.inner);
    });
  }

  bool in(const InvariantRule& rule) {
    return in(rule.items) || in(rule.premise) || in(rule.claim);
  }

  bool anywhere() {
    const auto inAny = [&](const auto& map) {
      return std::ranges::any_of(map, [&](const auto& entry) { return in(entry.second); });
    };
    return inAny(compiled_.rules) || inAny(compiled_.hints) || inAny(compiled_.pluginCaches) ||
           inAny(compiled_.effects) || in(compiled_.activate) ||
           std::ranges::any_of(compiled_.invariants, [&](const auto& one) { return in(one); });
  }

 private:
  const CompiledPlugin& compiled_;
  Test test_;
  std::set<std::size_t> entered_;
};

bool holdsOfEveryFile(const SchedulerSetup& setup,
                      const std::function<bool(const CompiledPlugin&)>& test) {
  return !setup.hasOutOfProcessPlugin && (!setup.worldRules || test(*setup.worldRules)) &&
         std::ranges::all_of(setup.profiles, [&](const Profile& profile) {
           return std::ranges::all_of(profile.plugins, [&](const PluginPtr& plugin) {
             return plugin->compiled() == nullptr || test(*plugin->compiled());
           });
         });
}

bool mentions(const Value& value, const std::set<Symbol>& names) {
  return names.contains(value.symbol()) ||
         std::ranges::any_of(value.keys(), [&](Symbol key) { return names.contains(key); }) ||
         std::ranges::any_of(value.items(), [&](const Value& one) { return mentions(one, names); });
}

/// Whether an `each` rule's answer can depend on the order of its list. The first item to which any
/// inner rule applies gives the answer.
bool answersByOrder(const Rule& rule) {
  const std::vector<const Rule*> inner = flattened(rule.inner);
  return std::ranges::any_of(inner,
                             [&](const Rule* one) { return inner.size() > 1 || one->nodes; });
}

}  // namespace

bool gatesByPodAlone(const Plugin& plugin) {
  const CompiledPlugin* compiled = plugin.compiled();
  if (compiled == nullptr) return !plugin.isOutOfProcess();
  if (plugin.hasEffects(Hook::PreEnqueue)) return false;
  return !plugin.implements(ExtensionPoint::PreEnqueue) ||
         !Finder(*compiled, [](const Expr& expr) {
            return expr.op == Op::Collection || expr.op == Op::PendingPods;
          }).in(compiled->rules.at(ExtensionPoint::PreEnqueue));
}

bool hintsReadListers(const Plugin& plugin) {
  const CompiledPlugin* compiled = plugin.compiled();
  if (compiled == nullptr) return plugin.isOutOfProcess();
  return std::ranges::any_of(compiled->hints | std::views::values,
                             [&](const Expr& hint) { return readsCluster(*compiled, hint); });
}

std::set<Kind> kindsActedOn(const Plugin& plugin) {
  std::set<Kind> kinds;
  if (plugin.host() != nullptr) return plugin.host()->traits().writes;
  if (plugin.compiled() == nullptr) return kinds;
  for (const auto& [hook, rules] : plugin.compiled()->effects) {
    forEachEffect(rules, [&](const EffectRule& rule) {
      if (rule.form == EffectRule::Form::Single)
        kinds.insert(rule.cache ? originalOf(*rule.cache) : rule.written.value_or(Kind::Pod));
    });
  }
  return kinds;
}

bool isSymmetricIn(const SchedulerSetup& setup, const std::set<Symbol>& names) {
  return holdsOfEveryFile(setup, [&](const CompiledPlugin& compiled) {
    const bool isInTree = &compiled != setup.worldRules.get() && !isTested(setup, compiled.name);
    const auto breaksSymmetry = [&](const Expr& expr) {
      return mentions(expr.literal, names) ||
             (!isInTree && (expr.op >= Op::IsInt || expr.joinsText || expr.comparesLists));
    };
    return (isInTree || compiled.effects.empty()) && !mentions(compiled.arguments, names) &&
           !Finder(compiled, breaksSymmetry).anywhere() &&
           (isInTree || std::ranges::none_of(compiled.rules | std::views::values | std::views::join,
                                             answersByOrder));
  });
}

bool readsOnlyTotalRequests(const CompiledPlugin& compiled) {
  return !Finder(compiled, [](const Expr& expr) {
            return expr.readsRequestParts || expr.readsPodConditions;
          }).anywhere();
}

bool hintsIgnoreOwnNomination(const SchedulerSetup& setup) {
  return holdsOfEveryFile(setup, [](const CompiledPlugin& compiled) {
    const auto isNomination = [](const Expr& expr) {
      return expr.op == Op::Field && expr.name == "nominatedNodeName";
    };
    const auto hasPod = [&](const Expr& expr) {
      return Finder(compiled, [](const Expr& inner) { return inner.op == Op::Pod; }).in(expr);
    };
    // The pod can get to such a read as its receiver, as an argument, or as an item of a list.
    const auto mayReadOwn = [&](const Expr& expr) {
      const bool isLoop = expr.op >= Op::All && expr.op <= Op::Map;
      if (!isLoop && expr.op != Op::Function) return isNomination(expr) && hasPod(expr);
      return (isLoop ? hasPod(expr.operands.front())
                     : std::ranges::any_of(expr.operands, hasPod)) &&
             Finder(compiled, isNomination).in(expr);
    };
    return std::ranges::none_of(compiled.hints | std::views::values, [&](const Expr& hint) {
      return Finder(compiled, mayReadOwn).in(hint);
    });
  });
}

bool ignoresScheduledCondition(const SchedulerSetup& setup) {
  return holdsOfEveryFile(setup, [](const CompiledPlugin& compiled) {
    return !Finder(compiled, [](const Expr& expr) { return expr.readsPodConditions; }).anywhere();
  });
}

}  // namespace schedcheck
