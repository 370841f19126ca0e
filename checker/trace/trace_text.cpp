#include "checker/trace/trace_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reference/hosted_plugins.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

using Lines = std::vector<std::string>;

/// Lists the effects of one step.
class EffectDescriber {
 public:
  EffectDescriber(const Testbed& testbed, const TraceStep& traceStep, const State& after)
      : framework_(testbed.scheduler.framework()),
        revisions_(testbed.revisions),
        traceStep_(traceStep),
        after_(after) {}

  Lines effects() {
    const StepLog& stepLog = traceStep_.stepLog;
    if (stepLog.attempt != nullptr) addAttempt(*stepLog.attempt);
    for (const Call& call : stepLog.calls) addCall(call);
    for (const HintCall& call : stepLog.hints) addHints(call);
    if (stepLog.hints.empty()) addEventsWithoutHints();
    if (stepLog.callFailed) lines_.emplace_back("the call fails");
    for (const Write& write : stepLog.writes) {
      if (traceStep_.input.step)
        addWrite(revisions_.find(write.before), revisions_.find(write.after));
    }
    if (stepLog.hosted != nullptr) addHostedEffects(*stepLog.hosted);
    for (const Write& entry : stepLog.assumptions) addAssumption(entry);
    addQueueMoves();
    return std::move(lines_);
  }

 private:
  std::string nameOf(RevisionId id) const { return revisions_[id].name.text(); }

  static std::string rejection(const Profile& profile, const Call& call) {
    const std::string code =
        call.code == Code::Unschedulable ? "" : std::string(", ") + schedcheck::nameOf(call.code);
    return fmt::format("{} ({}{})", profile.nameOf(call.plugin), call.rule.text(), code);
  }

  void addAttempt(const Attempt& attempt) {
    if (attempt.outcome == Attempt::Outcome::NoNodes) lines_.emplace_back("there are no nodes");
    if (!traceStep_.stepLog.assumedOn.empty()) {
      lines_.push_back("assumed on " + traceStep_.stepLog.assumedOn.text());
      return;
    }
    const Profile& profile = framework_.profileOf(attempt.key.pod);
    for (const Call& call : attempt.calls) {
      if (call.code == Code::Success ||
          (call.code == Code::Skip && call.point == ExtensionPoint::PreFilter))
        continue;
      appendUnique(lines_, (call.node.empty() ? "PreFilter" : call.node.text()) + ": " +
                               rejection(profile, call));
    }
    if (const Candidate* chosen = traceStep_.stepLog.preempted) {
      Lines victims;
      for (const RevisionId victim : chosen->victims) victims.push_back(nameOf(victim));
      lines_.push_back("nominated to " + chosen->node.text() + ", preempting " + join(victims));
    }
  }

  void addCall(const Call& call) {
    if (call.code == Code::Success || call.code == Code::Skip || call.rule.empty()) return;
    const Profile& profile = framework_.profileOf(revisions_.firstRevision(call.pod));
    lines_.push_back(std::string(schedcheck::nameOf(call.point)) + ": " + rejection(profile, call));
  }

  void addHints(const HintCall& call) {
    // The scheduler's own status update arrives as a plain update of the pod. It is noise unless it
    // requeues the pod.
    const ClusterEvent event = call.event.event;
    if (event.scope == Scope::UnschedulablePod && event.actions == action::update &&
        call.answers.queue == 0) {
      return;
    }
    Lines answers;
    for (const auto& [plugin, answer] : hintAnswersOf(framework_.profileOf(call.pod), call))
      answers.push_back(fmt::format("{}: {}", plugin, answer));
    lines_.push_back(
        fmt::format("{} for {}: {}", event.text(), nameOf(call.pod), join(answers, "; ")));
  }

  /// Explains why no hint was asked: the event was only recorded for the pods in flight, or no
  /// plugin registers for it.
  void addEventsWithoutHints() {
    for (const EventInstance& occurrence : traceStep_.stepLog.events) {
      if (!after_.queue.inFlightEvents.empty())
        lines_.push_back(occurrence.event.text() + " is logged for the pods in flight");
    }
    const Write& write = traceStep_.input.write;
    if (traceStep_.input.step ||
        std::ranges::count(after_.queue.entries, SubQueue::Unschedulable, &QueuedPodInfo::where) ==
            0 ||
        revisions_[latestOf(write.before, write.after)].isPending()) {
      return;
    }
    const auto& events = framework_.eventsOf(write.before, write.after);
    if (std::ranges::none_of(
            events, [&](ClusterEvent event) { return framework_.isEventOfInterest(event); })) {
      lines_.push_back(events.empty() ? "this change emits no event"
                                      : events[0].text() + ": no plugin is registered");
    }
  }

  void addHostedEffects(const HostOutcome& outcome) {
    if (!outcome.panic.empty()) lines_.push_back(outcome.panicking.text() + " panics");
    for (const auto& [verb, pod, seconds, name] : outcome.effects) {
      if (verb == EffectVerb::Activate) lines_.push_back(nameOf(pod) + " is activated");
      if (verb == EffectVerb::Allow) lines_.push_back(name.text() + " allows " + nameOf(pod));
      if (verb == EffectVerb::Reject) lines_.push_back(name.text() + " rejects " + nameOf(pod));
    }
  }

  void addAssumption(const Write& entry) {
    const Revision& cached = revisions_[latestOf(entry.before, entry.after)];
    const ObjectKey name{originalOf(cached.name.kind), cached.name.ns, cached.name.name};
    const KindInfo& cache = info(cached.name.kind);
    const bool isRestored =
        traceStep_.input.step->kind == StepKind::Unreserve || entry.after == RevisionId::None;
    lines_.push_back(fmt::format("{} is {} in the plugin's cache {}", name.text(),
                                 isRestored ? "restored" : "assumed", quote(cache.collection)));
  }

  void addWrite(const Revision* old, const Revision* after) {
    const StepKind kind = traceStep_.input.step->kind;
    if (old == nullptr || !old->is(Kind::Pod) || kind == StepKind::Control ||
        kind == StepKind::PreBind ||
        (traceStep_.stepLog.hosted != nullptr && after != nullptr && after->node == old->node &&
         after->terminating == old->terminating)) {
      lines_.push_back(Change::between(old, after).text());
      return;
    }
    const Revision& before = *old;
    const std::string pod = before.name.text();
    if (after == nullptr || after->terminating != before.terminating) {
      lines_.push_back(pod + " is evicted");
    } else if (after->node != before.node) {
      lines_.push_back(pod + " is bound to " + after->node.text());
    } else if (after->nominatedNode != before.nominatedNode) {
      lines_.push_back(pod + ": nominatedNodeName = " + quote(after->nominatedNode.text()));
    }
  }

  void addQueueMoves() {
    for (const QueuedPodInfo& entry : after_.queue.entries) {
      const bool stayed =
          std::ranges::any_of(traceStep_.before.queue.entries, [&](const QueuedPodInfo& earlier) {
            return revisions_.objectIdOf(earlier.pod) == revisions_.objectIdOf(entry.pod) &&
                   queueNameOf(earlier) == queueNameOf(entry);
          });
      if (!stayed) lines_.push_back(nameOf(entry.pod) + " -> " + queueNameOf(entry));
    }
  }

  const Framework& framework_;
  const RevisionStore& revisions_;
  const TraceStep& traceStep_;
  const State& after_;
  Lines lines_;
};

/// Names the change or the step. For an informer or a handler, it also names the notification.
std::string describeInput(const Testbed& testbed, const TraceStep& traceStep, const State& after) {
  const RevisionStore& revisions = testbed.revisions;
  if (!traceStep.input.step) {
    return Change::between(revisions.find(traceStep.input.write.before),
                           revisions.find(traceStep.input.write.after))
        .text();
  }
  const Step step = *traceStep.input.step;
  StepName name = testbed.scheduler.nameOf(traceStep.before, step);
  if (step.kind == StepKind::Attempt) name.choice.clear();
  if (step.kind == StepKind::Timer && hostOf(traceStep.before.timers[step.actor]))
    return name.text() + ": time passes for the plugins";
  if (step.kind == StepKind::Relist) {
    return name.text() + ": the old and the new " +
           revisions[traceStep.before.listeners[step.actor].before].name.text() +
           " come as one update";
  }
  if (step.kind != StepKind::Handle && step.kind != StepKind::Inform) return name.text();
  const Notification& handled =
      (step.kind == StepKind::Handle ? traceStep.before.listeners
                                     : traceStep.before.informers)[step.actor];
  const bool gone = handled.after == RevisionId::None;
  const char* verb = handled.before == RevisionId::None ? "add" : "update";
  return fmt::format("{}: {} of {}{}", name.text(), gone ? "delete" : verb,
                     revisions[gone ? handled.before : handled.after].name.text(),
                     traceStep.before.cache != after.cache ? ", in the cache" : "");
}

}  // namespace

std::string queueNameOf(const QueuedPodInfo& entry) {
  if (entry.gatingPlugin != 0) return "gated";
  return std::array{"activeQ", "backoffQ", "backoffQ (error)", "unschedulablePods"}.at(
      toIndex(entry.where));
}

std::vector<std::pair<std::string, std::string>> hintAnswersOf(const Profile& profile,
                                                               const HintCall& call) {
  std::vector<std::pair<std::string, std::string>> answers;
  const auto add = [&](PluginSet plugins, const char* answer) {
    for (const std::string& name : profile.namesOf(plugins)) answers.emplace_back(name, answer);
  };
  add(call.answers.queue, "Queue");
  add(call.answers.asked & ~call.answers.queue, "QueueSkip");
  add(call.rejectors & ~call.answers.asked, "not registered");
  return answers;
}

TraceLine describeTrace(const Testbed& testbed, const Trace& trace, std::size_t index) {
  return {describeInput(testbed, trace.steps[index], trace.after(index)),
          EffectDescriber(testbed, trace.steps[index], trace.after(index)).effects(),
          trace.loop && index >= *trace.loop};
}

std::vector<std::size_t> lineNumbersOf(const Trace& trace) {
  std::vector<std::size_t> numbers;
  std::size_t number = 0;
  bool racing = false;
  for (const TraceStep& traceStep : trace.steps) {
    const std::optional<Step>& step = traceStep.input.step;
    racing = racing || !traceStep.before.timed;
    if (!step || (racing && step->kind < StepKind::Tick) || step->kind == StepKind::Attempt ||
        step->kind == StepKind::Timer)
      ++number;
    numbers.push_back(number);
  }
  return numbers;
}

std::vector<TraceLine> describeTrace(const Testbed& testbed, const Trace& trace) {
  std::vector<TraceLine> lines;
  const std::vector<std::size_t> numbers = lineNumbersOf(trace);
  for (std::size_t i = 0; i < trace.steps.size(); ++i) {
    TraceLine line = describeTrace(testbed, trace, i);
    if (numbers[i] > lines.size()) {
      lines.push_back(std::move(line));
    } else if (!lines.empty()) {
      std::ranges::move(line.effects, std::back_inserter(lines.back().effects));
    }
  }
  if (trace.loop == trace.steps.size()) lines.push_back({"nothing is left to do", {}, true});
  return lines;
}

std::string summarize(const RevisionStore& revisions, const Violation& violation) {
  const Revision* pod = revisions.find(violation.pod);
  return fmt::format(
      fmt::runtime(violation.message), fmt::arg("pod", pod == nullptr ? "" : pod->name.text()),
      fmt::arg("node", violation.node.text()), fmt::arg("plugin", violation.plugin.text()),
      fmt::arg("cause", violation.cause.text()));
}

}  // namespace schedcheck
