// Where the reference calls hosted plugins (plugins/plugin_host.hpp) so that the calls count.
//
// The other files ask such a plugin what it would answer, as they do a plugin file, which leaves
// its state as it is. Once a step knows which calls upstream makes, it makes them again through
// these functions. That moves the plugins to their next state, and yields their effects.
#pragma once

#include "reference/context.hpp"

namespace schedcheck {

/// Starts the plugins on the objects of a new state.
void startHostedPlugins(const Context& context);
/// Whether a hosted plugin has panicked. The scheduler then takes no more steps.
bool hasCrashed(const Framework& framework, const State& state);

/// Makes the calls of an attempt that has just ended. The caller carries out the effects. `node` is
/// empty unless the pod was assumed, and `cycle.binding` says whether it was then admitted.
const InternedEffects& callHostForAttempt(const Context& context, const Cycle& cycle, Symbol node);
/// These two make the calls that the queue has just made, if they are known to change state.
void callHostForPreEnqueue(const Context& context, PluginId plugin, RevisionId pod);
void callHostForHints(const Context& context, const HintCall& hints);

/// Returns what would come of a call in the cycle's binding cycle, without making it.
const HostOutcome& previewHostCall(const Framework& framework, const State& state,
                                   const Cycle& cycle, HostPoint point, PluginId plugin);
/// Calls PreBind or Bind, and carries out its effects.
Status callHostToBind(const Context& context, const Cycle& cycle, ExtensionPoint point,
                      PluginId plugin, std::size_t failingWrite,
                      CallOutcome binding = CallOutcome::Succeeds);
/// Calls Unreserve, or PostBind and End, or only End, of the profile's hosted plugins.
void callHostAfterBinding(const Context& context, const Cycle& cycle, HostPoint point);

/// Returns the host whose event handlers listen on the channel, or null.
const PluginHost* hostListeningOn(const SchedulerSetup& setup, Channel channel);
/// Whether the notification is the scheduler's own update of a pod's status, and the handlers
/// ignore those. It then need not wait in their FIFO.
bool isIgnoredEcho(const Context& context, const Notification& notification);
/// Whether it is a deletion, and the handlers treat a tombstone differently.
bool mindsTombstone(const Framework& framework, const State& state,
                    const Notification& notification);
void callHostHandlers(const Context& context, const Notification& notification, bool asTombstone);

/// Gives the state one timer for each host whose next timer would do something, and no other.
void updateHostTimers(const Context& context);
/// Returns the position in SchedulerSetup::hosts of the timer's host, if it has one.
std::optional<std::size_t> hostOf(const PluginTimer& timer);
void fireHostTimer(const Context& context, std::size_t host);

}  // namespace schedcheck
