#include "checker/changes/derive.hpp"

#include <algorithm>

#include "checker/changes/lifecycle.hpp"
#include "checker/changes/probing.hpp"
#include "checker/changes/readers.hpp"
#include "checker/changes/solving.hpp"
#include "checker/changes/unchanged_fields.hpp"
#include "checker/prover/mutability.hpp"
#include "model/data/json.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck {
namespace {

/// The part of its object that a change is about, such as "Node metadata.labels".
std::string aspectOf(const Change& change) {
  Path path = change.edit ? change.edit->path : Path();
  while (change.verb == Change::Verb::Patch && path.size() < 2 && change.body.at(path).isMap() &&
         change.body.at(path).size() > 0)
    path.push_back(change.body.at(path).keys()[0]);
  return info(change.target.kind).name + std::to_string(number(change.verb)) + pathText(path);
}

class Deriver {
 public:
  Deriver(const Stage& stage, const std::set<std::string>* rejectors)
      : objects_(stage.objects),
        stage_{stage.setup, objects_, stage.fixed, stage.limits},
        limits_(stage.limits),
        rejectors_(rejectors) {
    // A pending pod arrives as it was first created, without what an earlier scheduler wrote on it.
    for (Object& object : objects_) {
      if (!object.isPending()) continue;
      if (!object.nominatedNode.empty() && !stage.setup.pluginFiles.empty())
        nominated_.push_back(object);
      object = object.with({"status"}, {});
    }
  }

  Derivation run() {
    const SchedulerSetup& setup = stage_.setup;
    if (stage_.pendingPods().empty()) return {};
    const std::int64_t priority = stage_.pendingPods().front()->priority;
    mayPreempt_ = std::ranges::any_of(objects_, [&](const Object& other) {
      return !other.node.empty() && other.priority < priority;
    });
    ReadSet all;
    for (const auto& [name, judged] : readersOf(setup, objects_)) {
      addReadsOf(setup, objects_, name, reads_[name], limits_);
      all.addObjectsOf(reads_[name]);
    }
    for (const Change& change : deriveRemovals(stage_, all)) add(change);
    std::vector<std::string> files;
    for (const auto& [name, judged] : readersOf(setup, objects_)) {
      if (rejectors_ != nullptr && !rejectors_->contains(name)) continue;
      const Plugin& plugin = *judged.front().first;
      if (plugin.isOutOfProcess()) {
        const auto file = std::ranges::find(setup.pluginFiles, name,
                                            [](const Document& one) { return one["name"].text(); });
        for (const Chosen& one : probe(stage_, *file, result_.limitations)) addWithUndoing(one);
      }
      if (plugin.program() != nullptr && isTested(setup, name)) {
        files.push_back(name);
      } else if (plugin.program() != nullptr || plugin.isOutOfProcess()) {
        deriveFor(name, plugin.isOutOfProcess());
      }
    }
    for (const Object& node : deriveNodes(stage_, all)) add(Change::create(node));
    for (const Change& change : deriveReplicas(stage_)) add(change);
    for (const Change& change : deriveNominations(stage_, nominated_)) add(change);
    for (const std::string& name : files) deriveForTested(name);
    nameNewObjects(result_.changes, objects_);
    return std::move(result_);
  }

 private:
  void add(const Change& change) {
    if (stage_.fixed.contains(change.target) ||
        !seen_.insert(change.text() + compactJson(change.edit ? change.edit->remove : change.body))
             .second)
      return;
    result_.changes.push_back(change);
    if (change.verb != Change::Verb::Create || rejectors_ != nullptr) return;
    if (change.target.kind == Kind::Node) {
      for (const Change& step : arrivalsOf(Object(change.body))) add(step);
    }
    add(Change::remove(change.target));
  }

  /// A change that closes a node to a pod is worth little unless a second change can take it back.
  void addWithUndoing(const Chosen& chosen) {
    const Change& change = chosen.change;
    // Without victims, a change that resolves no rejection cannot let the pod in.
    if (rejectors_ != nullptr && !chosen.effect.resolves && !mayPreempt_) return;
    add(change);
    const auto before = std::ranges::find(objects_, change.target, &Object::name);
    if (!chosen.effect.blocks || rejectors_ != nullptr || before == objects_.end()) return;
    if (change.verb == Change::Verb::Delete) return add(Change::create(*before));
    const auto after = admitted(stage_.setup.release, change, &*before);
    if (after && admitted(stage_.setup.release, updateBetween(*after, *before), &*after))
      add(updateBetween(*after, *before));
  }

  std::vector<Chosen> chosenFor(const Stage& stage, const ReadSet& reads, const Effects& effects,
                                Depth depth) const {
    std::vector<Proposal> proposals = proposeUpdates(stage, reads, depth);
    std::ranges::move(proposeCreations(stage, reads, depth), std::back_inserter(proposals));
    std::vector<Chosen> chosen;
    for (const Proposal& proposal : proposals)
      std::ranges::move(choose(proposal, effects, limits_), std::back_inserter(chosen));
    return chosen;
  }

  void deriveFor(const std::string& name, bool isOutOfProcess) {
    const Effects effects(stage_.setup, name, isOutOfProcess, {objects_});
    for (const Chosen& one : chosenFor(stage_, reads_.at(name), effects, Depth::Rules))
      addWithUndoing(one);
  }

  /// Takes the changes for one cluster: the input, or a variant that is one change away from it. In
  /// a variant only those count that resolve a rejection in a way that no earlier change does.
  void deriveIn(const Objects& objects, const std::string& name, bool isVariant) {
    const Stage stage{stage_.setup, objects, stage_.fixed, limits_};
    ReadSet own;
    if (isVariant) addReadsOf(stage.setup, objects, name, own, limits_);
    const ReadSet& reads = isVariant ? own : reads_.at(name);
    const Effects effects(stage.setup, name, true, {objects});
    const bool rejects = !effects.present().rules.empty();
    std::set<std::string> ways;
    std::set<ObjectKey> settled;
    const auto isNewWay = [&](const Change& change, const Effect& effect) {
      const bool isCreation = change.verb == Change::Verb::Create;
      if (rejects ? effect.resolves : effect.blocks)
        settled.insert(isCreation ? ObjectKey{change.target.kind, {}, {}} : change.target);
      return effect.resolves &&
             ways.insert((isCreation ? "" : change.target.text()) + aspectOf(change) + effect.key)
                 .second;
    };
    for (const Change& change : result_.changes) {
      if (const auto effect = effects.of(change)) isNewWay(change, *effect);
    }
    for (const Chosen& one : chosenFor(stage, reads, effects, Depth::Everything)) {
      const bool isNew = isNewWay(one.change, one.effect);
      if (!isVariant) addWithUndoing(one);
      if (isVariant && isNew) add(one.change);
    }
    const bool mayBlock = !isVariant && rejectors_ == nullptr;
    for (const Change& change :
         solveForChanges(stage, name, reads, settled, mayBlock, result_.limitations)) {
      const auto effect = effects.of(change);
      if (!effect) continue;
      if (!isVariant && effect->blocks) addWithUndoing({change, *effect});
      if (isNewWay(change, *effect)) add(change);
    }
  }

  void deriveForTested(const std::string& name) {
    deriveIn(objects_, name, false);
    if (rejectors_ != nullptr) return;
    const Effects effects(stage_.setup, name, true, {objects_});
    std::set<std::pair<std::set<Symbol>, std::string>> seen;
    std::vector<Objects> clusters{objects_};
    bool isResolved = effects.present().rules.empty();
    for (const Change& change : std::vector(result_.changes)) {
      const auto effect = effects.of(change);
      isResolved |= effect && effect->resolves;
      if (!effect || effect->rules.empty() || limits_.isExpired()) continue;
      // An object that has come can be updated, and one that has gone can come back otherwise.
      const bool isNewObject =
          !effect->resolves &&
          (change.verb == Change::Verb::Create ||
           (change.verb == Change::Verb::Delete && change.target.kind > Kind::Namespace));
      const bool isNewRule = !std::ranges::includes(effects.present().rules, effect->rules);
      if (effect->blocks && change.verb == Change::Verb::Delete &&
          change.target.kind > Kind::Namespace)
        addWithUndoing({change, *effect});
      const std::string way = aspectOf(change) + (effect->accepts ? "+" : "-");
      if ((effect->blocks || isNewRule || isNewObject) && seen.emplace(effect->rules, way).second) {
        clusters.push_back(changed(objects_, change, stage_.setup.release).value());
        deriveIn(clusters.back(), name, true);
      }
    }
    for (const Change& change :
         solveForPairs(stage_, name, reads_.at(name), isResolved, result_.limitations))
      add(change);
    if (!stage_.fixed.empty() || limits_.isExpired()) return;
    const auto fields =
        unchangedFields(reads_.at(name), clusters, result_.changes, stage_.setup.release);
    if (!fields.empty())
      result_.limitations.push_back({Limitation::Kind::FieldNotChanged, name, fields});
  }

  Objects objects_;
  /// As the input has them.
  Objects nominated_;
  Stage stage_;
  const search::Limits& limits_;
  const std::set<std::string>* rejectors_;
  bool mayPreempt_ = false;
  /// By plugin, in the input.
  std::map<std::string, ReadSet> reads_;
  std::set<std::string> seen_;
  Derivation result_;
};

}  // namespace

Derivation deriveChanges(const Stage& stage, const std::set<std::string>* rejectors) {
  return Deriver(stage, rejectors).run();
}

}  // namespace schedcheck
