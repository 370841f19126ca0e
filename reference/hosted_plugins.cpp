#include "reference/hosted_plugins.hpp"

#include <algorithm>
#include <ranges>

#include "reference/actors.hpp"

namespace schedcheck {
namespace {

HostView viewOf(const State& state) {
  return {state.cache, state.listers, state.api};
}

/// Makes the calls, and stores the plugins' next state.
const HostOutcome& commit(const Context& context, const PluginHost& host,
                          const HostRequest& request, const HostView& view) {
  static const HostOutcome nothing;
  if (hasCrashed(context.framework, context.state)) return nothing;
  const HostOutcome& outcome = context.framework.callHost(host, request, view);
  context.state.listers =
      context.revisions.withHostState(context.state.listers, host.number(), outcome.state);
  if (!outcome.effects.empty() || !outcome.panic.empty()) context.stepLog.hosted = &outcome;
  return outcome;
}

const HostOutcome& commitWithEffects(const Context& context, const PluginHost& host,
                                     const HostRequest& request) {
  const HostOutcome& outcome = commit(context, host, request, viewOf(context.state));
  carryOut(context, outcome.effects, noPlugin, RevisionId::None, nullptr);
  return outcome;
}

/// The host has kept the assumed pod, so any revision serves to name it.
HostCall callInBindingCycle(const Framework& framework, const Cycle& cycle, HostPoint point,
                            PluginId plugin = noPlugin) {
  const RevisionStore& revisions = framework.revisions();
  return {point,
          plugin == noPlugin ? Symbol() : Symbol(framework.profileOf(cycle.pod).nameOf(plugin)),
          revisions.firstRevision(revisions.objectIdOf(cycle.pod)), revisions[cycle.assumed].node};
}

std::optional<HostPoint> hostPointOf(ExtensionPoint point) {
  switch (point) {
    case ExtensionPoint::PreFilter: return HostPoint::PreFilter;
    case ExtensionPoint::Filter: return HostPoint::Filter;
    case ExtensionPoint::PostFilter: return HostPoint::PostFilter;
    case ExtensionPoint::Reserve: return HostPoint::Reserve;
    case ExtensionPoint::Permit: return HostPoint::Permit;
    default: return std::nullopt;
  }
}

HostRequest requestForHandlers(const Notification& notification, bool asTombstone) {
  return {{{.at = asTombstone ? HostPoint::Tombstone : HostPoint::Handler,
            .before = notification.before,
            .after = notification.after}}};
}

}  // namespace

/// The plugins keep what their handlers have received, so the state needs no copy of it.
void startHostedPlugins(const Context& context) {
  const RevisionStore& revisions = context.revisions;
  const SchedulerSetup& setup = context.framework.setup();
  for (const PluginHost* host : setup.hosts) commit(context, *host, {}, viewOf(context.state));
  for (const RevisionId id : revisions.contents(context.state.listers)) {
    if (hostListeningOn(setup, static_cast<Channel>(revisions[id].name.kind)) != nullptr)
      context.state.listers =
          revisions.replace(context.state.listers, revisions.objectIdOf(id), RevisionId::None);
  }
}

bool hasCrashed(const Framework& framework, const State& state) {
  return std::ranges::any_of(framework.setup().hosts, [&](const PluginHost* host) {
    return framework.revisions().hostState(state.listers, host->number()) == crashedPlugins;
  });
}

const InternedEffects& callHostForAttempt(const Context& context, const Cycle& cycle, Symbol node) {
  static const InternedEffects none;
  const Profile& profile = context.framework.profileOf(cycle.pod);
  if (profile.host == nullptr) return none;
  const Attempt& attempt = *context.stepLog.attempt;
  HostRequest request;
  const auto add = [&](const Call& call) {
    const std::optional<HostPoint> point = hostPointOf(call.point);
    if (point && profile.isHosted(call.plugin) &&
        call.pod == context.revisions.objectIdOf(cycle.pod))
      request.calls.push_back({*point, profile.nameOf(call.plugin), cycle.pod, call.node});
  };
  std::ranges::for_each(attempt.calls, add);
  const std::size_t filters = request.calls.size();
  std::ranges::for_each(context.stepLog.calls, add);
  if (cycle.binding) {
    request.calls.push_back({HostPoint::Admitted, {}, cycle.pod, node});
  } else if (!node.empty()) {
    for (const PluginId id : profile.at(ExtensionPoint::Reserve) | std::views::reverse) {
      if (profile.isHosted(id))
        request.calls.push_back({HostPoint::Unreserve, profile.nameOf(id), cycle.pod, node});
    }
    request.calls.push_back({HostPoint::End, {}, cycle.pod, node});
  } else if (request.calls.size() > filters) {
    std::ranges::copy(nodeStatusesOf(profile, attempt), std::back_inserter(request.calls));
  } else if (filters == 0 || !profile.host->traits().changing.contains(HostPoint::Filter)) {
    return none;
  }
  return commit(context, *profile.host, request,
                {cycle.snapshot, context.state.listers, context.state.api})
      .effects;
}

void callHostForPreEnqueue(const Context& context, PluginId plugin, RevisionId pod) {
  const Profile& profile = context.framework.profileOf(pod);
  if (profile.isHosted(plugin) && profile.host->traits().changing.contains(HostPoint::PreEnqueue))
    commit(context, *profile.host, {{{HostPoint::PreEnqueue, profile.nameOf(plugin), pod}}},
           {{}, context.state.listers, context.state.api});
}

void callHostForHints(const Context& context, const HintCall& hints) {
  const Profile& profile = context.framework.profileOf(hints.pod);
  if (profile.host == nullptr || !profile.host->traits().changing.contains(HostPoint::Hint) ||
      !context.framework.setup().eventRules.asksHints)
    return;
  HostRequest request;
  for (const auto& [id, registration, index] : profile.subscriptions) {
    if (profile.isHosted(id) && (hints.rejectors & only(id)) != 0 && registration.hasFunction &&
        registration.event.matches(hints.event.event))
      request.calls.push_back({HostPoint::Hint,
                               profile.nameOf(id),
                               hints.pod,
                               {},
                               hints.event.before,
                               hints.event.after,
                               registration.number});
  }
  if (!request.calls.empty())
    commit(context, *profile.host, request, {{}, context.state.listers, context.state.api});
}

const HostOutcome& previewHostCall(const Framework& framework, const State& state,
                                   const Cycle& cycle, HostPoint point, PluginId plugin) {
  return framework.callHost(*framework.profileOf(cycle.pod).host,
                            {{callInBindingCycle(framework, cycle, point, plugin)}}, viewOf(state));
}

Status callHostToBind(const Context& context, const Cycle& cycle, ExtensionPoint point,
                      PluginId plugin, std::size_t failingWrite, CallOutcome binding) {
  const HostPoint at = point == ExtensionPoint::Bind ? HostPoint::Bind : HostPoint::PreBind;
  HostRequest request{{callInBindingCycle(context.framework, cycle, at, plugin)},
                      static_cast<std::uint16_t>(failingWrite),
                      binding};
  if (at == HostPoint::PreBind && context.release.has(Feature::NominatedNodeNameForExpectation)) {
    const Status preFlight = previewHostCall(context.framework, context.state, cycle,
                                             HostPoint::PreBindPreFlight, plugin)
                                 .status;
    if (!preFlight.ok()) return context.record(point, plugin, cycle.pod, {}, preFlight);
  }
  const HostOutcome& outcome =
      commitWithEffects(context, *context.framework.profileOf(cycle.pod).host, request);
  context.stepLog.callFailed |= failingWrite != 0;
  return context.record(point, plugin, cycle.pod, request.calls[0].node, outcome.status);
}

void callHostAfterBinding(const Context& context, const Cycle& cycle, HostPoint point) {
  const Framework& framework = context.framework;
  const Profile& profile = framework.profileOf(cycle.pod);
  if (profile.host == nullptr) return;
  HostRequest request;
  if (point == HostPoint::Unreserve) {
    const RevisionStore& revisions = context.revisions;
    context.state.unreservedBoundPod |=
        !revisions[revisions.lookUp(context.state.api, revisions.objectIdOf(cycle.pod))]
             .node.empty();
    for (const PluginId id : profile.at(ExtensionPoint::Reserve) | std::views::reverse) {
      if (profile.isHosted(id))
        request.calls.push_back(callInBindingCycle(framework, cycle, point, id));
    }
  } else {
    for (PluginId id = 0; point == HostPoint::PostBind && id < profile.plugins.size(); ++id) {
      if (profile.isHosted(id) && (profile.withEffectsAt(Hook::PostBind) & only(id)) != 0)
        request.calls.push_back(callInBindingCycle(framework, cycle, point, id));
    }
    request.calls.push_back(callInBindingCycle(framework, cycle, HostPoint::End));
    request.calls.back().detail = toIndex(point == HostPoint::PostBind);
  }
  if (!request.calls.empty()) commitWithEffects(context, *profile.host, request);
}

const PluginHost* hostListeningOn(const SchedulerSetup& setup, Channel channel) {
  for (const PluginHost* host : setup.hosts) {
    if (host->listensOn(static_cast<Kind>(channel))) return host;
  }
  return nullptr;
}

bool isIgnoredEcho(const Context& context, const Notification& notification) {
  const RevisionStore& revisions = context.revisions;
  const PluginHost* host = hostListeningOn(context.framework.setup(), notification.channel);
  const auto withoutOwnStatus = [&](RevisionId pod) {
    return revisions.edit(revisions.edit(pod, Edit::ClearScheduledCondition), Edit::Nominate);
  };
  if (host == nullptr || host->traits().hearEchoes || !revisions[notification.before].isPending() ||
      !revisions[notification.after].isPending() ||
      withoutOwnStatus(notification.before) != withoutOwnStatus(notification.after))
    return false;
  const HostOutcome& outcome = context.framework.callHost(
      *host, requestForHandlers(notification, false), viewOf(context.state));
  if (outcome.state != revisions.hostState(context.state.listers, host->number()) ||
      !outcome.effects.empty())
    host->noteThatEchoesAreHeard();
  return true;
}

bool mindsTombstone(const Framework& framework, const State& state,
                    const Notification& notification) {
  if (notification.after != RevisionId::None) return false;
  const PluginHost* host = hostListeningOn(framework.setup(), notification.channel);
  if (host == nullptr) return false;
  const auto outcomeOf = [&](bool asTombstone) {
    const HostOutcome& outcome =
        framework.callHost(*host, requestForHandlers(notification, asTombstone), viewOf(state));
    return std::tie(outcome.state, outcome.effects);
  };
  return outcomeOf(false) != outcomeOf(true);
}

void callHostHandlers(const Context& context, const Notification& notification, bool asTombstone) {
  commitWithEffects(context, *hostListeningOn(context.framework.setup(), notification.channel),
                    requestForHandlers(notification, asTombstone));
}

void updateHostTimers(const Context& context) {
  State& state = context.state;
  const std::vector<const PluginHost*>& hosts = context.framework.setup().hosts;
  if (hasCrashed(context.framework, state)) return;
  for (std::size_t i = 0; i < hosts.size(); ++i) {
    const std::uint16_t seconds =
        context.framework.callHost(*hosts[i], {{{HostPoint::Timer}}}, viewOf(state)).seconds;
    auto* const running = std::ranges::find(state.timers, std::optional(i), hostOf);
    if (running != state.timers.end() && seconds == 0) {
      state.timers.erase(running);
    } else if (running == state.timers.end() && seconds != 0) {
      insertInOrder(state.timers,
                    PluginTimer{RevisionId::None, static_cast<PluginId>(noPlugin + i),
                                state.timed ? seconds : std::uint16_t{1}},
                    [&](const PluginTimer& one) { return sortKey(context.revisions, one); });
    }
  }
}

std::optional<std::size_t> hostOf(const PluginTimer& timer) {
  if (timer.plugin < noPlugin) return std::nullopt;
  return timer.plugin - noPlugin;
}

void fireHostTimer(const Context& context, std::size_t host) {
  commitWithEffects(context, *context.framework.setup().hosts[host], {{{HostPoint::Timer}}});
}

}  // namespace schedcheck
