#include "checker/trace/source_places.hpp"

#include <fmt/format.h>

#include <cctype>

#include "checker/trace/violation_id.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

class PlaceLister {
 public:
  PlaceLister(const Testbed& testbed, const Violation& violation)
      : revisions_(testbed.revisions),
        profile_(testbed.scheduler.framework().profileOf(violation.pod)),
        violation_(violation),
        pod_(revisions_.objectIdOf(violation.pod)) {}

  void add(const TraceStep& traceStep) {
    const StepLog& stepLog = traceStep.stepLog;
    if (stepLog.attempt != nullptr && revisions_.objectIdOf(stepLog.attempt->key.pod) == pod_) {
      lines_.clear();
      rejectors_ = 0;
      for (const Call& call : stepLog.attempt->calls) addCall(call);
    }
    for (const Call& call : stepLog.calls) addCall(call);
    for (const HintCall& call : stepLog.hints) addHints(call);
    unreserves_ |= traceStep.input.step && traceStep.input.step->kind == StepKind::Unreserve;
  }

  std::string text() {
    for (PluginId id = 0; id < static_cast<PluginId>(profile_.plugins.size()); ++id) {
      if ((rejectors_ & only(id)) != 0 && dependsOnHistory(violation_.property))
        addMethod(id, "EventsToRegister", "says which events requeue the pod");
      if (profile_.nameOf(id) != violation_.plugin.text()) continue;
      if (violation_.clause == overAdmitsClause) addMethod(id, "Filter", "accepts the pod");
      if (unreserves_) addMethod(id, "Unreserve", "has run before that");
    }
    return lines_.empty() ? "" : join(lines_, "\n") + "\n";
  }

 private:
  void addMethod(PluginId id, const std::string& method, const std::string& what) {
    if (const std::string place = profile_.plugins[id]->placeOf(method); !place.empty())
      appendUnique(lines_, fmt::format("{}: {}.{} {}.", place, profile_.nameOf(id), method, what));
  }

  void addCall(const Call& call) {
    if (call.pod != pod_ || call.point == ExtensionPoint::PostFilter ||
        (!isRejection(call.code) && call.code != Code::Error))
      return;
    std::string method = nameOf(call.point);
    method[0] = static_cast<char>(std::toupper(method[0]));
    rejectors_ |= only(call.plugin);
    addMethod(call.plugin, method, call.code == Code::Error ? "fails" : "rejects the pod");
  }

  void addHints(const HintCall& call) {
    if (revisions_.objectIdOf(call.pod) != pod_) return;
    for (const auto& [id, registration, index] : profile_.subscriptions) {
      if ((call.answers.asked & ~call.answers.queue & only(id)) != 0 &&
          registration.event.matches(call.event.event) && !registration.hintPlace.empty())
        appendUnique(lines_, fmt::format("{}: the hint of {} answers QueueSkip to {}.",
                                         registration.hintPlace.text(), profile_.nameOf(id),
                                         call.event.event.text()));
    }
  }

  const RevisionStore& revisions_;
  const Profile& profile_;
  const Violation& violation_;
  ObjectId pod_;
  std::vector<std::string> lines_;
  PluginSet rejectors_ = 0;
  bool unreserves_ = false;
};

}  // namespace

std::string describeSourcePlaces(const Testbed& testbed, const Trace& trace,
                                 const Violation& violation) {
  const SchedulerSetup& setup = testbed.scheduler.setup();
  if (!setup.hasOutOfProcessPlugin || violation.pod == RevisionId::None ||
      setup.profileOf(testbed.revisions[violation.pod]) == nullptr)
    return "";
  PlaceLister lister(testbed, violation);
  for (const TraceStep& traceStep : trace.steps) lister.add(traceStep);
  return lister.text();
}

}  // namespace schedcheck
