#include "model/event.hpp"

#include <algorithm>

#include "model/requests.hpp"

namespace schedcheck {
namespace {

struct ActionName {
  std::string name;
  Actions bits;
  /// The one kind that it happens to, if there is only one.
  std::optional<Kind> kind;
};

const std::vector<ActionName>& actionNames() {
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
      {"UpdatePodLabel", action::podLabel, Kind::Pod},
      {"UpdatePodScaleDown", action::podScaleDown, Kind::Pod},
      {"UpdatePodToleration", action::podToleration, Kind::Pod},
      {"UpdatePodSchedulingGatesEliminated", action::podGatesEliminated, Kind::Pod},
      {"UpdatePodGeneratedResourceClaim", action::podGeneratedClaim, Kind::Pod}};
  return names;
}

Event parseResource(const Document& resource) {
  const std::string& name = resource.text();
  if (name == "*") return {Kind{}, Scope::Wildcard, 0};
  if (name == "AssignedPod") return {Kind::Pod, Scope::AssignedPod, 0};
  if (name == "UnschedulablePod") return {Kind::Pod, Scope::UnschedulablePod, 0};
  if (const auto kind = findKind(name)) return {*kind, Scope::Whole, 0};
  std::vector<std::string> known = kindNames();
  known.insert(known.end(), {"AssignedPod", "UnschedulablePod", "*"});
  resource.fail(unknown("resource", name, known));
}

Value conditionStates(const Object& node) {
  Value states;
  for (const Value& entry : node.status()["conditions"].items()) {
    states = states.with({entry["type"].symbol()}, entry["status"]);
  }
  return states;
}

bool scaledDown(const Object& before, const Object& after) {
  const Value was = podRequests(before.manifest);
  const Value is = podRequests(after.manifest);
  return std::ranges::any_of(was.keys(), [&](Symbol name) {
    return !is.has(name) || is[name].number() < was[name].number();
  });
}

}  // namespace

bool Event::matches(Event incoming) const {
  const bool resource =
      scope == Scope::Wildcard || (incoming.scope != Scope::Wildcard && kind == incoming.kind &&
                                   (scope == Scope::Whole || scope == incoming.scope));
  // The comparison keeps a plain Update from a registration for one particular update.
  return resource && (actions & incoming.actions) != 0 && incoming.actions <= actions;
}

std::string Event::text() const {
  if (scope == Scope::Wildcard) return "*";
  std::vector<std::string> names;
  Actions left = actions;
  for (const ActionName& known : actionNames()) {
    if ((left & known.bits) != known.bits) continue;
    names.push_back(known.name);
    left = static_cast<Actions>(left ^ known.bits);
  }
  const char* const narrow = scope == Scope::AssignedPod ? "AssignedPod" : "UnschedulablePod";
  return (scope == Scope::Whole ? info(kind).name : narrow) + "/" + join(names, "|");
}

Event parseEvent(const Document& resource, const Document& actions) {
  Event event = parseResource(resource);
  for (const Document& entry : actions.list()) {
    std::vector<std::string> known;
    for (const ActionName& one : actionNames()) {
      if (one.kind && event.scope != Scope::Wildcard && one.kind != event.kind) continue;
      known.push_back(one.name);
      if (one.name == entry.text()) event.actions |= one.bits;
    }
    if (std::ranges::count(known, entry.text()) == 0) {
      entry.fail(unknown(resource.text() + " action", entry.text(), known));
    }
  }
  if (event.actions == 0) actions.fail("a registration needs at least one action");
  return event;
}

std::vector<Actions> splitUpdate(const Object& before, const Object& after,
                                 bool tolerationsChanged) {
  std::vector<Actions> actions;
  const auto when = [&](bool happened, Actions what) {
    if (happened) actions.push_back(what);
  };
  const auto differs = [&](const Path& path) {
    return !alike(before.manifest.at(path), after.manifest.at(path));
  };
  if (before.is(Kind::Node)) {
    when(before.spec()["unschedulable"].truth() && !after.spec()["unschedulable"].truth(),
         action::nodeTaint);
    when(differs({"status", "allocatable"}), action::nodeAllocatable);
    when(differs({"metadata", "labels"}), action::nodeLabel);
    when(differs({"spec", "taints"}), action::nodeTaint);
    when(conditionStates(before) != conditionStates(after), action::nodeCondition);
    when(differs({"metadata", "annotations"}), action::nodeAnnotation);
    return actions;
  }
  if (before.is(Kind::Pod)) {
    when(differs({"metadata", "labels"}), action::podLabel);
    when(scaledDown(before, after), action::podScaleDown);
    when(before.spec().has("schedulingGates") && !after.spec().has("schedulingGates"),
         action::podGatesEliminated);
    when(tolerationsChanged, action::podToleration);
    when(differs({"status", "resourceClaimStatuses"}), action::podGeneratedClaim);
  }
  when(actions.empty(), action::update);
  return actions;
}

}  // namespace schedcheck
