#include "checker/findings/shrink.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "model/api/pod_requests.hpp"
#include "model/api/validation.hpp"
#include "model/api_server/strict_validation.hpp"
#include "model/data/json.hpp"
#include "model/scenario/setup_phase.hpp"
#include "model/scheduler_config/acceptance.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// Limits the work on a huge input. It is a count, so that the result does not depend on the clock.
constexpr int maxCandidates = 3000;

/// Whether a manifest's field at this depth has to stay.
bool isEssential(Symbol key, std::size_t depth, bool inContainer) {
  if (depth == 0) return key == "apiVersion" || key == "kind" || key == "metadata";
  if (depth == 1)
    return key == "name" || key == "namespace" || key == "containers" || key == "nodeName";
  return inContainer && (key == "name" || key == "image");
}

/// Every value that results from removing one entry or item anywhere in this one. Removals near the
/// root come first.
std::vector<Value> smaller(const Value& value, std::size_t depth = 0) {
  std::vector<Value> results;
  const auto replaced = [&](std::size_t i, const Value& child) {
    if (value.isMap()) return value.with({value.keys()[i]}, child);
    std::vector<Value> items(value.items().begin(), value.items().end());
    items[i] = child;
    std::erase(items, Value());
    return Value::list(std::move(items));
  };
  for (std::size_t i = 0; i < value.size(); ++i) {
    const bool essential =
        value.isMap() ? isEssential(value.keys()[i], depth, value.has("image")) : value.size() == 1;
    if (!essential && !value.items()[i].has("containers")) results.push_back(replaced(i, {}));
  }
  for (std::size_t i = 0; i < value.size(); ++i) {
    for (const Value& child : smaller(value.items()[i], depth + 1))
      results.push_back(replaced(i, child));
  }
  return results;
}

/// Whether preemption may have to order several victims, which it does by their start times.
bool maySortVictims(const Scenario& scenario) {
  std::vector<Object> pods;
  for (const ScenarioStep& step : scenario.steps) {
    const auto* change = std::get_if<Change>(&step);
    if (change != nullptr && change->verb == Change::Verb::Create &&
        change->target.kind == Kind::Pod)
      pods.emplace_back(change->body);
  }
  return std::ranges::any_of(pods, [&](const Object& pod) {
    return pod.isPending() && std::ranges::count_if(pods, [&](const Object& other) {
                                return other.priority < pod.priority;
                              }) > 1;
  });
}

/// Whether the text of one of the scenario's own plugins has this word, and so may read the field.
bool isMentioned(Symbol field, const Scenario& scenario) {
  return std::ranges::any_of(scenario.plugins, [&](const Document& plugin) {
    return compactJson(plugin.value()).find(field.text()) != std::string::npos;
  });
}

/// The fields that an API server or a kubelet has added to a dumped object, and that no plugin of
/// the scenario reads. A real API server would not accept them in a new object.
std::vector<Path> bookkeepingOf(const Value& manifest, const Scenario& scenario) {
  std::vector<Path> paths{{"metadata", "uid"},
                          {"status", "phase"},
                          {"status", "capacity"},
                          {"status", "nodeInfo"},
                          {"status", "conditions"}};
  if (!maySortVictims(scenario)) paths.push_back({"status", "startTime"});
  // A container's status counts only during a resize.
  const Value atRest = manifest.with({"status", "containerStatuses"}, {})
                           .with({"status", "initContainerStatuses"}, {});
  if (podRequests(atRest) == podRequests(manifest))
    paths.insert(paths.end(),
                 {{"status", "containerStatuses"}, {"status", "initContainerStatuses"}});
  if (!manifest["status"].has("allocatable")) std::erase(paths, Path{"status", "capacity"});
  if (podRequests(manifest.with({"status", "conditions"}, {})) != podRequests(manifest))
    std::erase(paths, Path{"status", "conditions"});
  std::erase_if(paths, [&](const Path& path) {
    return manifest.at(path).isNull() || isMentioned(path.back(), scenario);
  });
  return paths;
}

/// Whether the object is about volumes or devices. The controllers need such an object whole.
bool isForControllers(Kind kind) {
  return kind == Kind::StorageClass || kind == Kind::PersistentVolume ||
         kind == Kind::PersistentVolumeClaim ||
         (kind >= Kind::CSIDriver && kind <= Kind::ResourceClaimTemplate);
}

/// Whether each claim that the smaller pod names is as the original pod has it.
bool keepsClaimsWhole(const Object& original, const Object& smaller) {
  return std::ranges::all_of(std::array<Symbol, 2>{"volumes", "resourceClaims"}, [&](Symbol list) {
    return std::ranges::all_of(smaller.spec()[list].items(), [&](const Value& item) {
      return (list == "volumes" && !item.has("ephemeral") && !item.has("persistentVolumeClaim")) ||
             std::ranges::count(original.spec()[list].items(), item) > 0;
    });
  });
}

/// Whether the step controls the interleaving of the scheduler's actors.
bool isScheduling(const ScenarioStep& step) {
  return std::holds_alternative<SteppingMode>(step) || std::holds_alternative<Run>(step);
}

/// The object that the step changes or works on, if any.
std::string subjectOf(const ScenarioStep& step) {
  if (const auto* change = std::get_if<Change>(&step)) return change->target.text();
  const auto* run = std::get_if<Run>(&step);
  return run == nullptr ? "" : run->step.of;
}

Value setupOf(Scenario scenario) {
  SetupPhase phase;
  const auto end = std::ranges::find_if(
      scenario.steps, [&](const ScenarioStep& step) { return phase.endsWith(step); });
  scenario.steps.erase(end, scenario.steps.end());
  return toValue(scenario);
}

class Shrinker {
 public:
  Shrinker(Scenario scenario, const std::function<bool(const Scenario&)>& keeps, Kept kept)
      : best_(std::move(scenario)), keeps_(keeps), kept_(kept), setup_(setupOf(best_)) {}

  Scenario run() {
    dropSetup();
    for (bool progress = true; progress;) {
      // Objects go first, because the other passes are expensive in a large world.
      while (dropObjects()) {
      }
      progress = postponeRace();
      progress |= dropSteps();
      for (std::size_t i = 0; i < best_.steps.size(); ++i) progress |= trimManifest(i);
      progress |= dropSetup() || trimConfig();
      progress = progress || reorderInsteadOfRacing();
    }
    return std::move(best_);
  }

 private:
  /// Makes the candidate the best scenario so far, if it still fails.
  bool adopt(Scenario candidate) {
    if (kept_ == Kept::Setup && !hasSetup(candidate)) return false;
    if (++tried_ > maxCandidates) return false;
    Value key = toValue(candidate);
    if (refused_.contains(key)) return false;
    if (!keeps_(candidate)) {
      refused_.insert(std::move(key));
      return false;
    }
    best_ = std::move(candidate);
    return true;
  }

  bool hasSetup(Scenario candidate) const {
    candidate.steps.resize(std::min(candidate.steps.size(), setup_["steps"].size()));
    return toValue(candidate) == setup_;
  }

  bool dropSetup() {
    bool progress = false;
    if (!best_.config.body.isNull()) {
      Scenario candidate = best_;
      candidate.config = {};
      candidate.config.hasControllers = best_.config.hasControllers;
      candidate.config.invariants = best_.config.invariants;
      progress = adopt(std::move(candidate));
    }
    const auto needsControllers = [](const ScenarioStep& step) {
      const auto* change = std::get_if<Change>(&step);
      return change != nullptr && isForControllers(change->target.kind);
    };
    if (best_.config.hasControllers && std::ranges::none_of(best_.steps, needsControllers)) {
      Scenario candidate = best_;
      candidate.config.hasControllers = false;
      progress |= adopt(std::move(candidate));
    }
    for (auto at = std::ssize(best_.plugins); at-- > 0;) {
      Scenario candidate = best_;
      candidate.plugins.erase(candidate.plugins.begin() + at);
      progress |= adopt(std::move(candidate));
    }
    return progress;
  }

  bool trimConfig() {
    return std::ranges::any_of(smaller(best_.config.body), [&](const Value& body) {
      Scenario candidate = best_;
      try {
        // The configuration must stay valid, or the saved scenario could not be read back.
        scheduler_config::requireAccepted(documentOf("config.json", body), best_.plugins, {});
        candidate.config = configOf(body, candidate.config);
        return candidate.config.body != best_.config.body && adopt(std::move(candidate));
      } catch (const InputError&) {
        return false;
      }
    });
  }

  /// Removes objects, each with all its changes and the steps of its cycles. It tries half of the
  /// objects at a time, then a quarter, and so on.
  bool dropObjects() {
    std::vector<std::string> names;
    for (const ScenarioStep& step : best_.steps) {
      if (std::holds_alternative<Change>(step)) appendUnique(names, subjectOf(step));
    }
    bool progress = false;
    for (std::size_t size = names.size() / 2; size > 0; size /= 2) {
      for (std::size_t end = names.size(); end > 0; end -= std::min(end, size)) {
        const auto last = names.begin() + static_cast<std::ptrdiff_t>(end);
        const auto first = last - static_cast<std::ptrdiff_t>(std::min(end, size));
        Scenario candidate = best_;
        std::erase_if(candidate.steps, [&](const ScenarioStep& step) {
          return std::find(first, last, subjectOf(step)) != last;
        });
        if (!adopt(std::move(candidate))) continue;
        names.erase(first, last);
        progress = true;
      }
    }
    return progress;
  }

  /// Makes as long a prefix of the scenario as possible sequential, so that the race starts later
  /// or goes away.
  bool postponeRace() {
    const auto& steps = best_.steps;
    const auto start = std::ranges::find_if(steps, isScheduling);
    if (start == steps.end()) return false;
    for (auto split = steps.end(); split > start + 1; --split) {
      if (split != steps.end() && isScheduling(*split)) continue;
      Scenario candidate = best_;
      candidate.steps.clear();
      std::remove_copy_if(steps.begin(), split, std::back_inserter(candidate.steps), isScheduling);
      if (split != steps.end()) candidate.steps.emplace_back(SteppingMode{true});
      candidate.steps.insert(candidate.steps.end(), split, steps.end());
      if (adopt(std::move(candidate))) return true;
    }
    return false;
  }

  /// Tries to replace the race by a different order of the changes. Often all that a race does is
  /// to let one change take effect after a later one.
  bool reorderInsteadOfRacing() {
    Scenario plain = best_;
    if (std::erase_if(plain.steps, isScheduling) == 0) return false;
    for (std::ptrdiff_t from = 0; from < std::ssize(plain.steps); ++from) {
      for (std::ptrdiff_t to = from + 1; to < std::ssize(plain.steps); ++to) {
        Scenario candidate = plain;
        const auto moved = candidate.steps.begin() + from;
        std::rotate(moved, moved + 1, candidate.steps.begin() + to + 1);
        if (adopt(std::move(candidate))) return true;
      }
    }
    return false;
  }

  /// Removes runs of steps: halves, then quarters, and so on down to single steps. Changes of the
  /// stepping mode stay.
  bool dropSteps() {
    bool progress = false;
    for (std::size_t size = std::bit_floor(best_.steps.size() / 2); size > 0; size /= 2) {
      // A step is often undone by the next one, so pairs are tried at every position.
      const std::size_t stride = size > 3 ? size : 1;
      for (std::size_t end = best_.steps.size(); end > 0;
           end = std::min(end - std::min(end, stride), best_.steps.size())) {
        Scenario candidate = best_;
        const auto last = candidate.steps.begin() + static_cast<std::ptrdiff_t>(end);
        const auto kept = std::remove_if(
            last - static_cast<std::ptrdiff_t>(std::min(end, size)), last,
            [](const ScenarioStep& step) { return !std::holds_alternative<SteppingMode>(step); });
        if (kept == last) continue;
        candidate.steps.erase(kept, last);
        progress |= adopt(std::move(candidate));
      }
    }
    return progress;
  }

  bool tryManifest(std::size_t step, const Value& manifest) {
    const Object before(std::get<Change>(best_.steps[step]).body);
    const Object after(withoutEmpty(manifest, *info(before.name.kind).type));
    if (after.manifest == before.manifest || findFieldError(after) ||
        (passesRealValidation(before) && !passesRealValidation(after))) {
      return false;
    }
    if (best_.config.hasControllers && !keepsClaimsWhole(before, after)) return false;
    Scenario candidate = best_;
    std::get<Change>(candidate.steps[step]).body = after.manifest;
    return adopt(std::move(candidate));
  }

  /// Removes fields from the object that this step creates.
  bool trimManifest(std::size_t step) {
    const auto* change = std::get_if<Change>(&best_.steps[step]);
    if (change == nullptr || change->verb != Change::Verb::Create || kept_ == Kept::Setup)
      return false;
    if (best_.config.hasControllers && isForControllers(change->target.kind)) return false;
    bool progress = tryManifest(step, knownPart(change->body, *info(change->target.kind).type));
    if (kept_ == Kept::Fields) {
      for (const Path& path : bookkeepingOf(std::get<Change>(best_.steps[step]).body, best_))
        progress |= tryManifest(step, std::get<Change>(best_.steps[step]).body.with(path, {}));
      return progress;
    }
    std::vector<Value> candidates = smaller(std::get<Change>(best_.steps[step]).body);
    for (std::size_t i = 0; i < candidates.size();) {
      if (tryManifest(step, candidates[i])) {
        progress = true;
        candidates = smaller(std::get<Change>(best_.steps[step]).body);
      } else {
        ++i;
      }
    }
    return progress;
  }

  Scenario best_;
  const std::function<bool(const Scenario&)>& keeps_;
  Kept kept_;
  /// The first scenario, up to the end of its initial objects.
  Value setup_;
  int tried_ = 0;
  /// The candidates that did not fail. The passes produce many of them more than once.
  std::unordered_set<Value, ValueHash> refused_;
};

}  // namespace

Scenario shrink(Scenario scenario, const std::function<bool(const Scenario&)>& keeps, Kept kept) {
  return Shrinker(std::move(scenario), keeps, kept).run();
}

}  // namespace schedcheck
