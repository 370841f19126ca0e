#include "checker/slicing/single_changes.hpp"

#include <algorithm>

#include "checker/changes/derive.hpp"
#include "checker/slicing/node_classes.hpp"
#include "checker/trace/violation_id.hpp"
#include "model/api_server/admission.hpp"
#include "properties/node_verdicts.hpp"
#include "reference/releases/api_server.hpp"
#include "support/parallel.hpp"

namespace schedcheck {
namespace {

constexpr std::size_t mostMediumNodes = 40;
constexpr std::size_t mostMediumPods = 200;
constexpr std::size_t nodesPerCut = 8;

/// A change that lets the pod onto a node.
struct Opening {
  Change change;
  Symbol node;
  /// Equal for openings that a scheduler treats in the same way.
  std::string way;
};

/// The objects, and the pod, after one change.
class Aftermath {
 public:
  Aftermath(const SchedulerSetup& setup, const Object& pod, std::span<const Object> objects,
            const Change& change)
      : setup_(setup), pod_(&pod) {
    const auto at = std::ranges::find(objects, change.target, &Object::name);
    before_ = change.target == pod.name ? &pod : at == objects.end() ? nullptr : &*at;
    ChangeResult result = applyChange(setup.release, change, before_);
    after_ = std::move(result.after);
    applies_ = result.refusal.empty() && (after_ || before_ != &pod);
    if (!applies_) return;
    if (before_ == &pod) pod_ = &*after_;
    for (const Object& object : objects) {
      if (object.name != change.target && object.name != pod.name) objects_.push_back(&object);
    }
    objects_.push_back(pod_);
    if (after_ && before_ != &pod) objects_.push_back(&*after_);
    cluster_ = Snapshot(objects_);
    panel_.emplace(*setup.profileOf(pod), *pod_, cluster_);
  }

  /// The nodes that take the pod as they are, or else after evictions. With `only`, just that one.
  std::vector<std::pair<Symbol, bool>> openNodes(Symbol only = {}) const {
    std::vector<std::pair<Symbol, bool>> open;
    for (const bool evicts : {false, true}) {
      for (const Value& node :
           applies_&& open.empty() ? cluster_.all(Kind::Node).items() : std::span<const Value>()) {
        if ((only.empty() || nameOf(node) == only) &&
            (evicts ? takesAfterEvictions(node) : takes(*panel_, cluster_, node)))
          open.emplace_back(nameOf(node), evicts);
      }
    }
    return open;
  }

  /// The kind of the change, and all that decides whether the scheduler wakes the pod.
  std::string delivery(PluginSet rejectors) const {
    const Object* after = after_ ? &*after_ : nullptr;
    std::string text =
        changeKind(before_, after, before_ != nullptr && before_->name == pod_->name);
    for (PluginId id = 0; id < noPlugin; ++id) {
      if ((rejectors & only(id)) != 0)
        text += hintAnswers(setup_, id, *pod_, before_, after, cluster_);
    }
    for (const PluginPtr& plugin : setup_.delivery.preCheck(*setup_.profileOf(*pod_))) {
      if (after != nullptr && after->is(Kind::Node))
        text +=
            plugin->beginCycle(*pod_, cluster_)->run(ExtensionPoint::Filter, after->manifest).ok()
                ? "+"
                : "-";
    }
    return text;
  }

 private:
  bool takes(const NodeVerdicts& panel, const Snapshot& cluster, const Value& node) const {
    return panel.accepts(node) && refusersOf(*setup_.profileOf(*pod_), *pod_, cluster, node) == 0;
  }

  bool takesAfterEvictions(const Value& node) const {
    const auto isVictim = [&](const Object* other) {
      return other->node == nameOf(node) && other->priority < pod_->priority;
    };
    if (std::ranges::none_of(objects_, isVictim)) return false;
    std::vector<const Object*> rest = objects_;
    std::erase_if(rest, isVictim);
    const Snapshot cluster(rest);
    return takes(NodeVerdicts(*setup_.profileOf(*pod_), *pod_, cluster), cluster, node);
  }

  const SchedulerSetup& setup_;
  const Object* pod_;
  const Object* before_ = nullptr;
  std::optional<Object> after_;
  bool applies_ = false;
  std::vector<const Object*> objects_;
  Snapshot cluster_;
  std::optional<NodeVerdicts> panel_;
};

class Screener {
 public:
  Screener(const PodContext& setting, const std::vector<Site>& sites, const SchedulerSetup& setup,
           const search::Limits& limits)
      : pod_(setting.pod), limitRanges_(setting.limitRanges), setup_(setup), limits_(limits) {
    const Profile& profile = *setup.profileOf(pod_);
    for (const Site& site : sites) {
      verdicts_[site.node->name.name] = site.verdicts;
      rejectors_ |= site.rejectors;
    }
    const std::vector<std::string> names = profile.namesOf(rejectors_);
    names_.insert(names.begin(), names.end());
  }

  std::vector<Opening> openingsIn(const Slice& cut, Limitations& limitations) const {
    Derivation derivation = deriveChanges({setup_, cut.objects, cut.fixed, limits_}, &names_);
    limitations = std::move(derivation.limitations);
    std::vector<Opening> openings;
    for (const Change& change :
         withinLimitRanges(std::move(derivation.changes), cut.objects, limitRanges_)) {
      if (limits_.isExpired()) break;
      const Aftermath outcome(setup_, pod_, cut.objects, change);
      const auto open = outcome.openNodes();
      if (open.empty()) continue;
      const auto& [node, evicts] = open.front();
      const std::string earlier = verdicts_.contains(node) ? verdicts_.at(node) : "";
      openings.push_back(
          {change, node, earlier + (evicts ? "!" : "") + outcome.delivery(rejectors_)});
    }
    return openings;
  }

 private:
  const Object& pod_;
  const LimitRanges& limitRanges_;
  const SchedulerSetup& setup_;
  const search::Limits& limits_;
  std::map<Symbol, std::string> verdicts_;
  PluginSet rejectors_ = 0;
  std::set<std::string> names_;
};

}  // namespace

bool isMedium(std::span<const Object> objects) {
  return hasAtMost(objects, mostMediumNodes, mostMediumPods);
}

std::vector<Screening> screenSingleChanges(const PodContext& setting,
                                           const std::vector<Site>& sites,
                                           const SchedulerSetup& setup,
                                           const search::Options& options,
                                           Limitations& limitations) {
  const auto isOpen = [](const Site& site) { return site.rejectors == 0 || !site.victims.empty(); };
  if (std::ranges::any_of(sites, isOpen)) return {};
  const search::Limits& limits = options.limits;
  const bool isWhole = isMedium(setting.objects);
  const std::vector<Representative> nodes =
      isWhole ? std::vector<Representative>() : representativesOf(setting, sites, setup);
  std::vector<Screening> screenings(isWhole ? 1 : (nodes.size() + nodesPerCut - 1) / nodesPerCut);
  std::vector<std::vector<Opening>> openings(screenings.size());
  std::vector<Limitations> gaps(screenings.size());
  const Screener screener(setting, sites, setup, limits);
  search::forEachInParallel(screenings.size(), options.threads, [&](std::size_t i) {
    if (limits.isExpired()) return;
    Slice& cut = screenings[i].cut;
    screenings[i].isWhole = isWhole;
    if (isWhole) {
      cut = uncut(setting);
    } else {
      const std::span<const Representative> rest = std::span(nodes).subspan(i * nodesPerCut);
      cut =
          cutAround(setting, sites, rest.first(std::min(rest.size(), nodesPerCut)), setup, limits);
    }
    openings[i] = screener.openingsIn(cut, gaps[i]);
  });
  std::set<std::string> ways;
  for (std::size_t i = 0; i < screenings.size(); ++i) {
    std::ranges::move(gaps[i], std::back_inserter(limitations));
    for (const auto& [change, node, way] : openings[i]) {
      if (ways.contains(way) || limits.isExpired() ||
          (!isWhole &&
           Aftermath(setup, setting.pod, setting.objects, change).openNodes(node).empty()))
        continue;
      ways.insert(way);
      screenings[i].changes.push_back(change);
    }
  }
  std::erase_if(screenings, [](const Screening& one) { return one.changes.empty(); });
  return screenings;
}

}  // namespace schedcheck
