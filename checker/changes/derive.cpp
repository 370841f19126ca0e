#include "checker/changes/derive.hpp"

#include <algorithm>

#include "checker/changes/exclusions.hpp"
#include "checker/changes/lifecycle.hpp"
#include "checker/changes/probing.hpp"
#include "checker/changes/provisional_names.hpp"
#include "checker/changes/settling.hpp"
#include "checker/changes/solver_changes.hpp"
#include "checker/changes/unchanged_fields.hpp"
#include "checker/prover/mutability.hpp"
#include "model/data/json.hpp"
#include "model/scenario/node_arrival.hpp"
#include "reference/releases/api_server.hpp"
#include "support/reflect.hpp"

namespace schedcheck {
namespace {

/// Returns a key that is equal for changes with the same verb on the same part of the same kind of
/// object. The part is the edited list, or the first two steps of a patch, such as metadata.labels.
std::string changedPartKey(const Change& change) {
  Path path = change.edit ? change.edit->path : Path();
  while (change.verb == Change::Verb::Patch && path.size() < 2 && change.body.at(path).isMap() &&
         change.body.at(path).size() > 0)
    path.push_back(change.body.at(path).keys()[0]);
  return info(change.target.kind).name + std::to_string(toIndex(change.verb)) + pathText(path);
}

class Deriver {
 public:
  Deriver(const ChangeContext& context, const std::set<std::string>* rejectors)
      : objects_(context.objects),
        context_{context.setup, objects_, context.frozen, context.limits},
        rejectors_(rejectors) {
    // A pending pod arrives as it was first created, without what an earlier scheduler wrote on it.
    for (Object& object : objects_) {
      if (!object.isPending()) continue;
      if (!object.nominatedNode.empty() && !context.setup.pluginFiles.empty())
        nominated_.push_back(object);
      object = withoutSchedulingStatus(object);
    }
    // What controllers will create tells what the pods need, but is theirs to change.
    objects_ = withGeneratedClaims(std::move(objects_), context.setup);
    for (const Object& object : std::span(objects_).subspan(context.objects.size()))
      generated_.insert(object.name);
  }

  Derivation run() {
    const SchedulerSetup& setup = context_.setup;
    if (context_.pendingPods().empty()) return {};
    const std::int64_t priority = context_.pendingPods().front()->priority;
    mayPreempt_ = std::ranges::any_of(objects_, [&](const Object& other) {
      return !other.node.empty() && other.priority < priority;
    });
    PluginReads all;
    const PodsByPlugin plugins = podsByPlugin(setup, objects_);
    for (const auto& [name, runs] : plugins) {
      addReadsOfPlugin(setup, objects_, name, reads_[name], context_.limits);
      all.addObjectsOf(reads_[name]);
    }
    for (const Change& change : deriveRemovals(context_, all)) add(change);
    std::vector<std::string> testedFiles;
    for (const auto& [name, runs] : plugins) {
      if (rejectors_ != nullptr && !rejectors_->contains(name)) continue;
      const Plugin& plugin = *runs.front().first;
      if (plugin.isOutOfProcess()) {
        const auto file = std::ranges::find(setup.pluginFiles, name,
                                            [](const Document& one) { return one["name"].text(); });
        for (const SelectedChange& one : probe(context_, *file, result_.limitations))
          addWithUndo(one, true);
      }
      if (plugin.compiled() != nullptr && isTested(setup, name)) {
        testedFiles.push_back(name);
      } else if (plugin.compiled() != nullptr || plugin.isOutOfProcess()) {
        deriveFor(name, plugin.isOutOfProcess());
      }
    }
    for (const Object& node : deriveNodes(context_, all)) add(Change::create(node));
    for (const Change& change : deriveStorageChanges(context_, all)) add(change);
    for (const Change& change : deriveReplicas(context_)) add(change);
    for (const Change& change : deriveNominations(context_, nominated_)) add(change);
    for (const std::string& name : testedFiles) deriveForTested(name);
    std::ranges::copy(exclusions_.limitations(), std::back_inserter(result_.limitations));
    nameNewObjects(result_.changes, objects_);
    return std::move(result_);
  }

 private:
  /// Adds the change, unless it is a duplicate or its target is frozen. A creation brings the
  /// deletion of the new object with it.
  void add(const Change& change) {
    if (context_.frozen.contains(change.target) || generated_.contains(change.target) ||
        exclusions_.exclude(change) ||
        !seen_.insert(change.text() + compactJson(change.edit ? change.edit->remove : change.body))
             .second)
      return;
    result_.changes.push_back(change);
    if (change.verb != Change::Verb::Create || rejectors_ != nullptr) return;
    if (change.target.kind == Kind::Node) {
      // A node can also join with the not-ready taint, and lose that later. In a cluster with
      // default admission it always does, so there completeWorld drops the ready form.
      add(Change::create(asNotReady(Object(change.body))));
      add(removalOfNotReady(change.target));
    }
    add(Change::remove(change.target));
  }

  /// Adds the change and, if it makes the plugin reject a pod, the change that undoes it. Only the
  /// second change can then lose a wake-up.
  void addWithUndo(const SelectedChange& selected, bool isProbed = false) {
    const Change& change = selected.change;
    // Unless the pod can preempt, a single change that resolves no rejection cannot make it
    // feasible.
    if (rejectors_ != nullptr && !selected.effect.resolves && !mayPreempt_) return;
    add(change);
    const Object* before = findObject(objects_, change.target);
    const bool blocks = selected.effect.blocks || (isProbed && selected.effect.endsWait);
    if (!blocks || rejectors_ != nullptr || before == nullptr) return;
    if (change.verb == Change::Verb::Delete) return add(Change::create(*before));
    const auto after = admitted(context_.setup.release, change, before);
    if (!after) return;
    Change undo = updateBetween(*after, *before);
    if (!admitted(context_.setup.release, undo, &*after)) return;
    add(undo);
    for (Change& one : result_.changes)
      one.isUndo |= isProbed && one.verb == undo.verb && one.target == undo.target &&
                    one.text() == undo.text();
  }

  /// Proposes updates and creations from the reads, and selects among them by their effects.
  static std::vector<SelectedChange> selectFor(const ChangeContext& context,
                                               const PluginReads& reads,
                                               const EffectEvaluator& effects, Depth depth) {
    std::vector<CandidateGroup> groups = proposeUpdates(context, reads, depth);
    std::ranges::move(proposeCreations(context, reads, depth), std::back_inserter(groups));
    std::vector<SelectedChange> selected;
    for (CandidateGroup& group : groups) {
      std::erase_if(group.changes, [&](const Change& change) {
        return depth == Depth::Rules && isLeftToControllers(change, context.setup);
      });
      std::ranges::move(selectByEffect(group, effects, context.limits),
                        std::back_inserter(selected));
    }
    return selected;
  }

  /// Adds the changes that follow from the rules of an in-tree plugin, or from the in-tree rules
  /// that stand in for an out-of-process plugin.
  void deriveFor(const std::string& name, bool isOutOfProcess) {
    const EffectEvaluator effects(context_.setup, name, isOutOfProcess, {objects_});
    for (const SelectedChange& one : selectFor(context_, reads_.at(name), effects, Depth::Rules))
      addWithUndo(one);
  }

  /// Adds the changes for a plugin file under test in one cluster: the input, or a variant that is
  /// one change away from it. From a variant it takes only changes that resolve a rejection in a
  /// way that no earlier change does.
  void deriveIn(const Objects& objects, const std::string& name, bool isVariant) {
    const ChangeContext context{context_.setup, objects, context_.frozen, context_.limits};
    PluginReads own;
    if (isVariant) addReadsOfPlugin(context.setup, objects, name, own, context.limits);
    const PluginReads& reads = isVariant ? own : reads_.at(name);
    const EffectEvaluator effects(context.setup, name, true, {objects});
    const bool rejects = !effects.baseline().rules.empty();
    std::set<std::string> resolutions;
    // These objects already have a change that reverses the plugin's answer, so the solver need not
    // look for one. A key without a name stands for any new object of its kind.
    std::set<ObjectKey> covered;
    const auto isNewResolution = [&](const Change& change, const ChangeEffect& effect) {
      const bool isCreation = change.verb == Change::Verb::Create;
      if (rejects ? effect.resolves : effect.blocks)
        covered.insert(isCreation ? ObjectKey{change.target.kind, {}, {}} : change.target);
      const std::string target = isCreation ? "" : change.target.text();
      return effect.resolves &&
             resolutions.insert(target + changedPartKey(change) + effect.signature).second;
    };
    for (const Change& change : result_.changes) {
      if (const auto effect = effects.of(change)) isNewResolution(change, *effect);
    }
    for (const SelectedChange& one : selectFor(context, reads, effects, Depth::Everything)) {
      const bool isNew = isNewResolution(one.change, one.effect);
      if (!isVariant) addWithUndo(one);
      if (isVariant && isNew) add(one.change);
    }
    const bool mayBlock = !isVariant && rejectors_ == nullptr;
    for (const Change& change :
         solveForChanges(context, name, reads, covered, mayBlock, result_.limitations)) {
      const auto effect = effects.of(change);
      if (!effect) continue;
      if (!isVariant && effect->blocks) addWithUndo({change, *effect});
      if (isNewResolution(change, *effect)) add(change);
    }
  }

  /// Adds the changes for a plugin file under test: those in the input, those in its variants, and
  /// the solver's pairs. It reports the fields that the plugin reads and none of them changes.
  void deriveForTested(const std::string& name) {
    deriveIn(objects_, name, false);
    if (rejectors_ != nullptr) return;
    const EffectEvaluator effects(context_.setup, name, true, {objects_});
    std::set<std::pair<std::set<Symbol>, std::string>> seen;
    std::vector<Objects> clusters{objects_};
    bool isResolved = effects.baseline().rules.empty();
    // The loop runs over a copy, because it adds changes.
    for (const Change& change : std::vector(result_.changes)) {
      const auto effect = effects.of(change);
      isResolved |= effect && effect->resolves;
      if (!effect || effect->rules.empty() || context_.limits.isExpired()) continue;
      // A second change can update an object that this one creates, or recreate one that it deletes
      // with other contents.
      const bool isNewObject =
          !effect->resolves &&
          (change.verb == Change::Verb::Create ||
           (change.verb == Change::Verb::Delete && change.target.kind > Kind::Namespace));
      const bool isNewRule = !std::ranges::includes(effects.baseline().rules, effect->rules);
      if (effect->blocks && change.verb == Change::Verb::Delete &&
          change.target.kind > Kind::Namespace)
        addWithUndo({change, *effect});
      const std::string variantKey = changedPartKey(change) + (effect->accepts ? "+" : "-");
      if ((effect->blocks || isNewRule || isNewObject) &&
          seen.emplace(effect->rules, variantKey).second) {
        clusters.push_back(changed(objects_, change, context_.setup.release).value());
        deriveIn(clusters.back(), name, true);
      }
    }
    for (const Change& change :
         solveForPairs(context_, name, reads_.at(name), isResolved, result_.limitations))
      add(change);
    if (!context_.frozen.empty() || context_.limits.isExpired()) return;
    const auto fields =
        unchangedFields(reads_.at(name), clusters, result_.changes, context_.setup.release);
    if (!fields.empty())
      result_.limitations.push_back({Limitation::Kind::FieldNotChanged, name, fields});
  }

  Objects objects_;
  /// The nominated pods, with the status that objects_ has dropped.
  Objects nominated_;
  ChangeContext context_;
  /// Null unless only single changes are wanted (see deriveChanges).
  const std::set<std::string>* rejectors_;
  /// Whether some assigned pod has a lower priority than the first pending pod.
  bool mayPreempt_ = false;
  /// What each plugin reads in the input cluster, by plugin name.
  std::map<std::string, PluginReads> reads_;
  Exclusions exclusions_{context_.setup, objects_};
  std::set<ObjectKey> generated_;
  std::set<std::string> seen_;
  Derivation result_;
};

}  // namespace

Derivation deriveChanges(const ChangeContext& context, const LimitRanges& limitRanges,
                         const std::set<std::string>* rejectors) {
  auto [changes, limitations] = Deriver(context, rejectors).run();
  return {withinLimitRanges(std::move(changes), context.objects, limitRanges),
          std::move(limitations)};
}

}  // namespace schedcheck
