#include "model/framework/cluster_event.hpp"

#include <algorithm>

namespace schedcheck {
namespace {

struct ActionName {
  std::string name;
  ActionType bits;
  /// The only kind that the action applies to, or nullopt if it applies to all.
  std::optional<Kind> kind;
};

const std::vector<ActionName>& knownActions() {
  static const std::vector<ActionName> names{
      {"Add", action::add, {}},
      {"Delete", action::remove, {}},
      {"Update", action::update, {}},
      {"All", action::all, {}},
      {"UpdateNodeAllocatable", action::nodeAllocatable, Kind::Node},
      {"UpdateNodeLabel", action::nodeLabel, Kind::Node},
      {"UpdateNodeTaint", action::nodeTaint, Kind::Node},
      {"UpdateNodeCondition", action::nodeCondition, Kind::Node},
      {"UpdateNodeAnnotation", action::nodeAnnotation, Kind::Node},
      {"UpdateNodeDeclaredFeature", action::nodeDeclaredFeature, Kind::Node},
      {"UpdateNodePreemptionPolicy", action::nodePreemptionPolicy, Kind::Node},
      {"UpdatePodLabel", action::podLabel, Kind::Pod},
      {"UpdatePodScaleDown", action::podScaleDown, Kind::Pod},
      {"UpdatePodScaleUp", action::podScaleUp, Kind::Pod},
      {"UpdatePodToleration", action::podToleration, Kind::Pod},
      {"UpdatePodSchedulingGatesEliminated", action::podGatesEliminated, Kind::Pod},
      {"UpdatePodGeneratedResourceClaim", action::podGeneratedClaim, Kind::Pod}};
  return names;
}

ClusterEvent parseResource(const Document& resource) {
  const std::string& name = resource.text();
  if (name == "*") return {Kind{}, Scope::Wildcard, 0};
  if (name == "AssignedPod") return {Kind::Pod, Scope::AssignedPod, 0};
  // Upstream calls UnschedulablePod TargetPod from 1.37 on.
  if (name == "UnschedulablePod" || name == "TargetPod")
    return {Kind::Pod, Scope::UnschedulablePod, 0};
  if (const auto kind = findKind(name)) return {*kind, Scope::Whole, 0};
  std::vector<std::string> known = kindNames();
  known.insert(known.end(), {"AssignedPod", "UnschedulablePod", "TargetPod", "*"});
  resource.fail(unknownNameMessage("resource", name, known));
}

}  // namespace

bool ClusterEvent::matches(ClusterEvent incoming) const {
  // The wildcard does not match a custom resource, which has no informer unless a registration
  // names it.
  const bool resource = scope == Scope::Wildcard
                            ? !isCustom(incoming.kind)
                            : incoming.scope != Scope::Wildcard && kind == incoming.kind &&
                                  (scope == Scope::Whole || scope == incoming.scope);
  // The last comparison keeps a generic Update event from matching a registration for one specific
  // update, such as UpdatePodLabel.
  return resource && (actions & incoming.actions) != 0 && incoming.actions <= actions;
}

std::string ClusterEvent::resource() const {
  if (scope == Scope::Whole) return info(kind).name;
  if (scope == Scope::Wildcard) return "*";
  return scope == Scope::AssignedPod ? "AssignedPod" : "UnschedulablePod";
}

std::vector<std::string> ClusterEvent::actionNames() const {
  std::vector<std::string> names;
  ActionType left = actions;
  for (const ActionName& known : knownActions()) {
    if ((left & known.bits) != known.bits) continue;
    names.push_back(known.name);
    left = static_cast<ActionType>(left ^ known.bits);
  }
  return names;
}

std::string ClusterEvent::text() const {
  return scope == Scope::Wildcard ? resource() : resource() + "/" + join(actionNames(), "|");
}

ActionType parseAction(const Document& name, std::optional<Kind> kind) {
  std::vector<std::string> known;
  for (const ActionName& one : knownActions()) {
    if (one.kind && kind && one.kind != kind) continue;
    if (one.name == name.text()) return one.bits;
    known.push_back(one.name);
  }
  name.fail(
      unknownNameMessage((kind ? info(*kind).name + " " : "") + "action", name.text(), known));
}

ClusterEvent parseEvent(const Document& resource, const Document& actions) {
  ClusterEvent event = parseResource(resource);
  const auto kind = event.scope == Scope::Wildcard ? std::nullopt : std::optional(event.kind);
  for (const Document& entry : actions.list()) event.actions |= parseAction(entry, kind);
  if (event.actions == 0) actions.fail("a registration needs at least one action");
  return event;
}

}  // namespace schedcheck
