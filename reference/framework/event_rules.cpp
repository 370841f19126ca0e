#include "reference/framework/event_rules.hpp"

#include <algorithm>

#include "model/expression/evaluator.hpp"
#include "reference/plugins/compiled_plugin.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck {
namespace {

/// The compiled form of event_rules.yaml.
struct Expressions {
  Expressions() {
    const Document file = embeddedDocument("reference/framework/event_rules.yaml");
    module.define(libraryFunctions());
    module.define(file["functions"]);
    module.link();
    const auto compile = [&](const Document& source, Kind kind) {
      const TypePtr type = info(kind).type;
      return module.compile(source,
                            {{{"old", type}, {"new", type}}, Type::of(Type::Shape::Bool), false});
    };
    for (const Document& tests : file["updates"].map()) {
      const Kind kind = findKind(tests.key).value();
      for (const Document& test : tests.list())
        updates[kind].emplace_back(parseAction(test["action"], kind), compile(test["when"], kind));
    }
    tolerationsCounted = compile(file["tolerationsCounted"], Kind::Pod);
    podUpdated = compile(file["podUpdated"], Kind::Pod);
    affine = compile(file["affine"], Kind::Pod);
    summingLargest = module;
    summingLargest.requestSum = RequestSum::OfLargest;
  }

  Module module{Type::of(Type::Shape::Any)};
  /// The same module, for the releases with defect B73.
  Module summingLargest = module;
  std::map<Kind, std::vector<std::pair<ActionType, Expr>>> updates;
  Expr tolerationsCounted;
  Expr podUpdated;
  Expr affine;
};

const Expressions& expressions() {
  static const Expressions compiled;
  return compiled;
}

bool isEmitted(ActionType what, const Release& release) {
  if (what == action::nodeAnnotation) return !release.lacks(Feature::AnnotationEvents);
  if (what == action::nodeDeclaredFeature) return !release.lacks(Feature::DeclaredFeatureEvents);
  return what != action::podScaleUp || !release.lacks(Feature::ScaleUpEvents);
}

}  // namespace

EventRules::EventRules(const Release& release)
    : asksHints(!release.lacks(Feature::SchedulerQueueingHints)),
      asksAboutOwnUpdates(asksHints && !release.oldBug(S18_UpdateIgnoresHints)),
      reachesGatedPods(!release.oldBug(B23_NoEventReachesGatedPods)),
      emitsEndOfNomination(!release.oldBug(B46_EndOfNominationEmitsNothing) ||
                           release.proposedFix(N18_EmitEndOfNomination)),
      emitsUpdatesOfNominatedPods(release.proposedFix(N19_EmitNominatedPodUpdates)),
      skipConsidersNominatedPods(release.proposedFix(N23_SkipConsidersNominatedPods)),
      preCheckSeesEveryTaint(release.retains(Feature::PreCheckOfEveryTaint)),
      preCheckFollowsProfile(release.proposedFix(N37_PreCheckFollowsProfile)),
      preCheckSeesVictims(!release.proposedFix(N38_PreCheckIgnoresVictims)),
      preCheckLosesEvents(!release.proposedFix(N29_MakeUpForWithheldEvents)),
      release_(release) {
  for (const auto& [what, when] : expressions().updates.at(Kind::Node)) {
    if (isEmitted(what, release)) ofNodes_.push_back({what, &when});
  }
  for (const auto& [what, when] : expressions().updates.at(Kind::Pod)) {
    const bool counted =
        what == action::podToleration && !release.proposedFix(N17_CompareTolerations);
    if (isEmitted(what, release))
      ofPods_.push_back({what, counted ? &expressions().tolerationsCounted : &when});
  }
  for (const char* name : {"TaintToleration", "NodeAffinity", "NodePorts", "NodeResourcesFit"}) {
    if (release.retains(Feature::PreCheck))
      preCheck_.push_back(loadInTreePlugin(name, {}, release));
  }
}

const Module& EventRules::module() {
  return expressions().module;
}

const Expr& EventRules::podUpdated() {
  return expressions().podUpdated;
}

const Expr& EventRules::affine() {
  return expressions().affine;
}

bool EventRules::holds(const Expr& expr, const Value& before, const Value& after, const Value& pod,
                       const Snapshot& listers) {
  return Evaluator(module(), pod, {}, listers)(expr, std::array{before, after}).truth();
}

std::span<const EventRules::Test> EventRules::tests(Kind kind) const {
  if (kind == Kind::Node) return ofNodes_;
  return kind == Kind::Pod ? ofPods_ : std::span<const Test>();
}

std::vector<ActionType> EventRules::split(Kind kind, unsigned held) const {
  std::vector<ActionType> actions;
  for (std::size_t i = 0; i < tests(kind).size(); ++i) {
    if ((held >> i & 1U) != 0) actions.push_back(tests(kind)[i].action);
  }
  if (kind != Kind::Node) return actions.empty() ? std::vector{action::update} : actions;
  if (!actions.empty() && release_.oldBug(B06_OneEventPerNodeUpdate)) return {actions.front()};
  return actions;
}

std::vector<ActionType> EventRules::split(const Object& before, const Object& after) const {
  const Kind kind = before.name.kind;
  unsigned held = 0;

  const Snapshot nothing;
  Evaluator evaluate(
      requestSumOf(release_) == RequestSum::Largest ? module() : expressions().summingLargest, {},
      {}, nothing);
  for (std::size_t i = 0; i < tests(kind).size(); ++i)
    held |= evaluate(*tests(kind)[i].when, std::array{before.manifest, after.manifest}).truth()
                ? 1U << i
                : 0;
  return split(kind, held);
}

bool EventRules::emits(ClusterEvent event) const {
  if (event.kind == Kind::Node)
    return event.actions != action::remove || !release_.oldBug(B02_NodeDeleteEmitsNothing);
  // A custom resource gets an informer of its own as soon as a plugin registers for it.
  return event.kind == Kind::Pod || isStorageOrDevice(event.kind) || isCustom(event.kind) ||
         release_.proposedFix(N22_HandleEveryKind);
}

EventFilter EventRules::filterFor(ClusterEvent event) const {
  if (event.actions == action::remove) return EventFilter::All;
  if (event.kind == Kind::Node && release_.retains(Feature::PreCheck))
    return EventFilter::PassingPreCheck;
  if (event.kind != Kind::Pod || event.actions == action::podScaleDown) return EventFilter::All;
  if (release_.oldBug(B03_OnlyAffinePodsMove)) return EventFilter::Affine;
  return release_.oldBug(B03b_OnlyAffineOrSpreadPodsMove) ? EventFilter::AffineOrSpread
                                                          : EventFilter::All;
}

std::vector<PluginPtr> EventRules::preCheck(const Profile& profile) const {
  if (!preCheckFollowsProfile) return preCheck_;
  std::vector<PluginPtr> configured;
  for (const PluginPtr& bare : preCheck_) {
    const auto own = std::ranges::find(profile.plugins, bare->name(), &Plugin::name);
    if (own != profile.plugins.end() && (*own)->implements(ExtensionPoint::Filter))
      configured.push_back(*own);
  }
  return configured;
}

}  // namespace schedcheck
