#include "checker/slicing/single_changes.hpp"

#include <algorithm>

#include "checker/changes/derive.hpp"
#include "checker/slicing/node_classes.hpp"
#include "checker/trace/violation_id.hpp"
#include "properties/node_verdicts.hpp"
#include "reference/releases/api_server.hpp"
#include "support/parallel.hpp"

namespace schedcheck {
namespace {

constexpr std::size_t maxMediumNodes = 40;
constexpr std::size_t maxMediumPods = 200;
/// Node classes are screened in batches of this size, each batch in a slice of its own.
constexpr std::size_t nodesPerSlice = 8;

/// A change that makes the pod feasible on a node.
struct ResolvingChange {
  Change change;
  Symbol node;
  /// This text is equal for changes that the scheduler treats in the same way.
  std::string signature;
};

/// The cluster and the pod after one change.
class ClusterAfterChange {
 public:
  ClusterAfterChange(const SchedulerSetup& setup, const Object& pod,
                     std::span<const Object> objects, const Change& change)
      : setup_(setup), pod_(&pod) {
    before_ = change.target == pod.name ? &pod : findObject(objects, change.target);
    ChangeResult result = applyChange(setup.release, change, before_);
    after_ = std::move(result.after);
    // If the change is refused or deletes the pod, the cluster stays empty, so no node is feasible.
    if (!result.refusal.empty() || (!after_ && before_ == &pod)) return;
    if (before_ == &pod) pod_ = &*after_;
    for (const Object& object : objects) {
      if (object.name != change.target && object.name != pod.name) objects_.push_back(&object);
    }
    objects_.push_back(pod_);
    if (after_ && before_ != &pod) objects_.push_back(&*after_);
    cluster_ = Snapshot(objects_);
    nodeVerdicts_.emplace(*setup.profileOf(pod), *pod_, cluster_);
  }

  /// Returns the first node on which the pod fits or, failing that, the first on which it would fit
  /// after preemption, and whether preemption is needed. If `only` is given, no other node is
  /// tried.
  std::optional<std::pair<Symbol, bool>> firstFeasibleNode(Symbol only = {}) const {
    for (const bool preempts : {false, true}) {
      for (const Value& node : cluster_.all(Kind::Node).items()) {
        if ((only.empty() || nameOf(node) == only) &&
            (preempts ? fitsAfterPreemption(node) : fits(*nodeVerdicts_, cluster_, node)))
          return std::pair(nameOf(node), preempts);
      }
    }
    return std::nullopt;
  }

  /// Returns a text with all that decides whether the scheduler requeues the pod: the kind of
  /// change, its events, the rejectors' hints, and the result of the preCheck on a changed node.
  std::string requeueSignature(PluginSet rejectors) const {
    const Object* after = after_ ? &*after_ : nullptr;
    std::string text =
        changeKind(before_, after, before_ != nullptr && before_->name == pod_->name);
    for (PluginId id = 0; id < noPlugin; ++id) {
      if ((rejectors & only(id)) != 0)
        text += hintAnswers(setup_, id, *pod_, before_, after, cluster_);
    }
    for (const PluginPtr& plugin : setup_.eventRules.preCheck(*setup_.profileOf(*pod_))) {
      if (after != nullptr && after->is(Kind::Node))
        text +=
            plugin->beginCycle(*pod_, cluster_)->run(ExtensionPoint::Filter, after->manifest).ok()
                ? "+"
                : "-";
    }
    return text;
  }

 private:
  bool fits(const NodeVerdicts& nodeVerdicts, const Snapshot& cluster, const Value& node) const {
    return nodeVerdicts.accepts(node) &&
           rejectorsOutsideFilter(*setup_.profileOf(*pod_), *pod_, cluster, node) == 0;
  }

  bool fitsAfterPreemption(const Value& node) const {
    const auto isVictim = [&](const Object* other) {
      return other->node == nameOf(node) && other->priority < pod_->priority;
    };
    if (std::ranges::none_of(objects_, isVictim)) return false;
    std::vector<const Object*> rest = objects_;
    std::erase_if(rest, isVictim);
    const Snapshot cluster(rest);
    return fits(NodeVerdicts(*setup_.profileOf(*pod_), *pod_, cluster), cluster, node);
  }

  const SchedulerSetup& setup_;
  const Object* pod_;
  const Object* before_ = nullptr;
  std::optional<Object> after_;
  std::vector<const Object*> objects_;
  Snapshot cluster_;
  std::optional<NodeVerdicts> nodeVerdicts_;
};

/// Finds the changes in a slice that make the pod feasible.
class Screener {
 public:
  Screener(const PodContext& context, const std::vector<NodeProfile>& nodeProfiles,
           const SchedulerSetup& setup, const search::Limits& limits)
      : context_(context), setup_(setup), limits_(limits) {
    for (const NodeProfile& nodeProfile : nodeProfiles) {
      verdicts_[nodeProfile.node->name.name] = nodeProfile.verdicts;
      rejectors_ |= nodeProfile.rejectors;
    }
    const std::vector<std::string> names = setup.profileOf(context.pod)->namesOf(rejectors_);
    names_.insert(names.begin(), names.end());
  }

  std::vector<ResolvingChange> resolvingChangesIn(const Slice& slice,
                                                  Limitations& limitations) const {
    Derivation derivation = deriveChanges({setup_, slice.objects, slice.frozen, limits_},
                                          context_.limitRanges, &names_);
    limitations = std::move(derivation.limitations);
    std::vector<ResolvingChange> resolving;
    for (const Change& change : derivation.changes) {
      if (limits_.isExpired()) break;
      const ClusterAfterChange outcome(setup_, context_.pod, slice.objects, change);
      const auto feasible = outcome.firstFeasibleNode();
      if (!feasible) continue;
      const auto& [node, preempts] = *feasible;
      const std::string earlier = verdicts_.contains(node) ? verdicts_.at(node) : "";
      resolving.push_back(
          {change, node, earlier + (preempts ? "!" : "") + outcome.requeueSignature(rejectors_)});
    }
    return resolving;
  }

 private:
  const PodContext& context_;
  const SchedulerSetup& setup_;
  const search::Limits& limits_;
  /// The verdicts on each node before any change.
  std::map<Symbol, std::string> verdicts_;
  /// The plugins that reject the pod on some node, as a set and by name.
  PluginSet rejectors_ = 0;
  std::set<std::string> names_;
};

}  // namespace

bool isMedium(std::span<const Object> objects) {
  return hasAtMost(objects, maxMediumNodes, maxMediumPods);
}

std::vector<Screening> screenSingleChanges(const PodContext& context,
                                           const std::vector<NodeProfile>& nodeProfiles,
                                           const SchedulerSetup& setup,
                                           const search::Options& options,
                                           Limitations& limitations) {
  const auto isFeasible = [](const NodeProfile& nodeProfile) {
    return nodeProfile.rejectors == 0 || !nodeProfile.victims.empty();
  };
  if (std::ranges::any_of(nodeProfiles, isFeasible)) return {};
  const search::Limits& limits = options.limits;
  const bool isWhole = isMedium(context.objects);
  const std::vector<Representative> nodes =
      isWhole ? std::vector<Representative>() : representativesOf(context, nodeProfiles, setup);
  std::vector<Screening> screenings(isWhole ? 1
                                            : (nodes.size() + nodesPerSlice - 1) / nodesPerSlice);
  std::vector<std::vector<ResolvingChange>> resolving(screenings.size());
  std::vector<Limitations> screeningLimitations(screenings.size());
  const Screener screener(context, nodeProfiles, setup, limits);
  search::forEachInParallel(screenings.size(), options.threads, [&](std::size_t i) {
    if (limits.isExpired()) return;
    Slice& slice = screenings[i].slice;
    screenings[i].isWhole = isWhole;
    if (isWhole) {
      slice = wholeInput(context);
    } else {
      const std::span<const Representative> rest = std::span(nodes).subspan(i * nodesPerSlice);
      slice = sliceAround(context, nodeProfiles, rest.first(std::min(rest.size(), nodesPerSlice)),
                          setup, limits);
    }
    resolving[i] = screener.resolvingChangesIn(slice, screeningLimitations[i]);
  });
  // The first change with each signature is kept, provided that it also makes the pod feasible in
  // the whole input.
  std::set<std::string> signatures;
  for (std::size_t i = 0; i < screenings.size(); ++i) {
    std::ranges::move(screeningLimitations[i], std::back_inserter(limitations));
    for (const auto& [change, node, signature] : resolving[i]) {
      if (signatures.contains(signature) || limits.isExpired() ||
          (!isWhole && !ClusterAfterChange(setup, context.pod, context.objects, change)
                            .firstFeasibleNode(node)))
        continue;
      signatures.insert(signature);
      screenings[i].changes.push_back(change);
    }
  }
  std::erase_if(screenings, [](const Screening& one) { return one.changes.empty(); });
  return screenings;
}

}  // namespace schedcheck
