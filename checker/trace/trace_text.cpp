#include "checker/trace/trace_text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace schedcheck {
namespace {

using Lines = std::vector<std::string>;

class Teller {
 public:
  Teller(const Testbed& testbed, const TraceStep& move, const State& after)
      : framework_(testbed.scheduler.framework()),
        revisions_(testbed.revisions),
        move_(move),
        after_(after) {}

  Lines effects() {
    const StepLog& stepLog = move_.stepLog;
    if (stepLog.attempt != nullptr) tellAttempt(*stepLog.attempt);
    for (const Call& call : stepLog.calls) tellCall(call);
    for (const HintCall& call : stepLog.hints) tellHints(call);
    if (stepLog.hints.empty()) tellUnheardEvents();
    if (stepLog.callFailed) lines_.emplace_back("the call fails");
    for (const Write& write : stepLog.writes) {
      if (move_.input.step) tellWrite(revisions_[write.before], revisions_.find(write.after));
    }
    tellMoves();
    return std::move(lines_);
  }

 private:
  std::string nameOf(RevisionId id) const { return revisions_[id].name.text(); }

  static std::string refusal(const Profile& profile, const Call& call) {
    const std::string code =
        call.code == Code::Unschedulable ? "" : std::string(", ") + schedcheck::nameOf(call.code);
    return fmt::format("{} ({}{})", profile.nameOf(call.plugin), call.rule.text(), code);
  }

  void tellAttempt(const Attempt& attempt) {
    if (attempt.outcome == Attempt::Outcome::NoNodes) lines_.emplace_back("there are no nodes");
    if (!move_.stepLog.assumedOn.empty()) {
      lines_.push_back("assumed on " + move_.stepLog.assumedOn.text());
      return;
    }
    const Profile& profile = framework_.profileOf(attempt.key.pod);
    for (const Call& call : attempt.calls) {
      if (call.code == Code::Success ||
          (call.code == Code::Skip && call.point == ExtensionPoint::PreFilter))
        continue;
      const std::string line =
          (call.node.empty() ? "PreFilter" : call.node.text()) + ": " + refusal(profile, call);
      if (std::ranges::count(lines_, line) == 0) lines_.push_back(line);
    }
    if (const Candidate* chosen = move_.stepLog.preempted) {
      Lines victims;
      for (const RevisionId victim : chosen->victims) victims.push_back(nameOf(victim));
      lines_.push_back("nominated to " + chosen->node.text() + ", preempting " + join(victims));
    }
  }

  void tellCall(const Call& call) {
    if (call.code == Code::Success || call.code == Code::Skip || call.rule.empty()) return;
    const Profile& profile = framework_.profileOf(revisions_.firstRevision(call.pod));
    lines_.push_back(std::string(schedcheck::nameOf(call.point)) + ": " + refusal(profile, call));
  }

  void tellHints(const HintCall& call) {
    // The scheduler's own status patch comes back as a plain update, which seldom interests anyone.
    const ClusterEvent event = call.occurrence.event;
    if (event.scope == Scope::UnschedulablePod && event.actions == action::update &&
        call.answers.queue == 0) {
      return;
    }
    Lines answers;
    for (const auto& [plugin, answer] : answersOf(framework_.profileOf(call.pod), call))
      answers.push_back(fmt::format("{}: {}", plugin, answer));
    lines_.push_back(
        fmt::format("{} for {}: {}", event.text(), nameOf(call.pod), join(answers, "; ")));
  }

  void tellUnheardEvents() {
    for (const EventInstance& occurrence : move_.stepLog.events) {
      if (!after_.queue.log.empty())
        lines_.push_back(occurrence.event.text() + " is logged for the pods in flight");
    }
    const Write& write = move_.input.write;
    if (move_.input.step ||
        std::ranges::count(after_.queue.entries, SubQueue::Unschedulable, &QueuedPodInfo::where) ==
            0 ||
        revisions_[latestOf(write.before, write.after)].isPending()) {
      return;
    }
    const auto& events = framework_.eventsOf(write.before, write.after);
    if (std::ranges::none_of(events,
                             [&](ClusterEvent event) { return framework_.isOfInterest(event); })) {
      lines_.push_back(events.empty() ? "this is no event"
                                      : events[0].text() + ": no plugin is registered");
    }
  }

  void tellWrite(const Revision& before, const Revision* after) {
    const std::string pod = before.name.text();
    if (after == nullptr || after->terminating != before.terminating) {
      lines_.push_back(pod + " is evicted");
    } else if (after->node != before.node) {
      lines_.push_back(pod + " is bound to " + after->node.text());
    } else if (after->nominatedNode != before.nominatedNode) {
      lines_.push_back(pod + ": nominatedNodeName = " + quote(after->nominatedNode.text()));
    }
  }

  void tellMoves() {
    for (const QueuedPodInfo& entry : after_.queue.entries) {
      const bool stayed =
          std::ranges::any_of(move_.before.queue.entries, [&](const QueuedPodInfo& earlier) {
            return revisions_.objectIdOf(earlier.pod) == revisions_.objectIdOf(entry.pod) &&
                   placeOf(earlier) == placeOf(entry);
          });
      if (!stayed) lines_.push_back(nameOf(entry.pod) + " -> " + placeOf(entry));
    }
  }

  const Framework& framework_;
  const RevisionStore& revisions_;
  const TraceStep& move_;
  const State& after_;
  Lines lines_;
};

/// For a handler, also what it is handling.
std::string describe(const Testbed& testbed, const TraceStep& move, const State& after) {
  const RevisionStore& revisions = testbed.revisions;
  if (!move.input.step) {
    return Change::between(revisions.find(move.input.write.before),
                           revisions.find(move.input.write.after))
        .text();
  }
  const Step step = *move.input.step;
  StepName name = testbed.scheduler.nameOf(move.before, step);
  if (step.action == StepKind::Attempt) name.choice.clear();
  if (step.action != StepKind::Handle && step.action != StepKind::Inform) return name.text();
  const Notification& handled =
      (step.action == StepKind::Handle ? move.before.listeners : move.before.informers)[step.actor];
  const bool gone = handled.after == RevisionId::None;
  const char* verb = handled.before == RevisionId::None ? "add" : "update";
  return fmt::format("{}: {} of {}{}", name.text(), gone ? "delete" : verb,
                     revisions[gone ? handled.before : handled.after].name.text(),
                     move.before.cache != after.cache ? ", in the cache" : "");
}

}  // namespace

std::string placeOf(const QueuedPodInfo& entry) {
  if (entry.gate != 0) return "gated";
  return std::array{"activeQ", "backoffQ", "backoffQ (error)", "unschedulable pool"}.at(
      number(entry.where));
}

std::vector<std::pair<std::string, std::string>> answersOf(const Profile& profile,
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

TraceLine tell(const Testbed& testbed, const Trace& execution, std::size_t move) {
  return {describe(testbed, execution.moves[move], execution.after(move)),
          Teller(testbed, execution.moves[move], execution.after(move)).effects(),
          move >= execution.loop.value_or(move + 1)};
}

std::vector<TraceLine> tell(const Testbed& testbed, const Trace& execution) {
  std::vector<TraceLine> story;
  bool racing = false;
  for (std::size_t i = 0; i < execution.moves.size(); ++i) {
    const TraceStep& move = execution.moves[i];
    const std::optional<Step>& step = move.input.step;
    TraceLine line = tell(testbed, execution, i);
    racing = racing || !move.before.timed;
    if (!step || (racing && step->action < StepKind::Tick) || step->action == StepKind::Attempt) {
      story.push_back(std::move(line));
    } else if (!story.empty()) {
      std::ranges::move(line.effects, std::back_inserter(story.back().effects));
    }
  }
  if (execution.loop == execution.moves.size())
    story.push_back({"nothing is left to do", {}, true});
  return story;
}

std::string summarize(const RevisionStore& revisions, const Violation& violation) {
  const Revision* pod = revisions.find(violation.pod);
  return fmt::format(
      fmt::runtime(violation.message), fmt::arg("pod", pod == nullptr ? "" : pod->name.text()),
      fmt::arg("node", violation.node.text()), fmt::arg("plugin", violation.plugin.text()));
}

}  // namespace schedcheck
