// Real plugins keep state, which the reference cannot look into. Their host, an adapter in another
// process, gives each such state a number. A state of the scheduler holds that number, and each
// step that calls the plugins asks the host for the next one, and for the effects of the calls.
#pragma once

#include <set>

#include "model/api_server/revision_store.hpp"
#include "model/framework/status.hpp"
#include "reference/plugins/call_outcome.hpp"
#include "reference/plugins/effect.hpp"
#include "reference/releases/release.hpp"

namespace schedcheck {

/// The number of a state of the hosted plugins. The host counts from 1.
using HostState = std::uint32_t;
/// The plugins are started anew, and told of the pods that this scheduler has assigned.
constexpr HostState freshPlugins = 0;
/// The same, but they learn only what they would after a restart of the scheduler.
constexpr HostState restartedPlugins = ~HostState{0};
/// A plugin has panicked, which ends the scheduler's process.
constexpr HostState crashedPlugins = restartedPlugins - 1;

enum class HostPoint : std::uint32_t {
  PreEnqueue,
  Hint,
  /// The plugins' event handlers get a change, or a deletion as a DeletedFinalStateUnknown.
  Handler,
  Tombstone,
  /// The next timer that does anything fires.
  Timer,
  PreFilter,
  Filter,
  PostFilter,
  Reserve,
  Permit,
  /// The scheduling cycle ends, and the pod goes on to its binding cycle.
  Admitted,
  PreBindPreFlight,
  PreBind,
  Bind,
  PostBind,
  Unreserve,
  /// The binding cycle ends.
  End,
  /// This is no call. It tells PostFilter why a node was rejected.
  NodeStatus,
};

struct HostCall {
  HostPoint at{};
  Symbol plugin = {};
  RevisionId pod{};
  Symbol node = {};
  /// The change, for a hint or a handler.
  RevisionId before{};
  RevisionId after{};
  /// For a hint, the position of its registration. For NodeStatus, the Code.
  std::uint32_t detail = 0;

  bool operator==(const HostCall&) const = default;
};

/// The calls of one step. With none, the plugins are started.
struct HostRequest {
  SmallVector<HostCall> calls;
  /// The write that the API server refuses, counting from 1, and what happens to a binding.
  std::uint16_t failingWrite = 0;
  CallOutcome binding = CallOutcome::Succeeds;

  bool operator==(const HostRequest&) const = default;
};

/// What the plugins can read. Their own state is among the listers.
struct HostView {
  ObjectSetId snapshot{};
  ObjectSetId listers{};
  ObjectSetId api{};
};

/// An Effect whose object is interned. For an effect on a cache, that is the cache's entry.
struct InternedEffect {
  EffectVerb verb{};
  RevisionId object{};
  std::uint16_t seconds = 0;
  /// For a hosted plugin: the node of Bind or Nominate, or the plugin that allows or rejects.
  Symbol name = {};

  bool operator==(const InternedEffect&) const = default;
};

using InternedEffects = std::vector<InternedEffect>;

struct HostOutcome {
  HostState state = freshPlugins;
  /// What PreBindPreFlight, PreBind or Bind has returned.
  Status status = {};
  InternedEffects effects = {};
  /// For the snapshot, the listers and the API server: whether the outcome may depend on it.
  std::array<bool, 3> reads{true, true, true};
  /// How many writes were tried, apart from bindings.
  std::uint16_t writes = 0;
  /// For a timer: when it fires, or 0 if there is none that does anything.
  std::uint16_t seconds = 0;
  /// The plugin that has panicked, if any, and a sentence about that.
  Symbol panicking = {};
  Symbol panic = {};
};

/// What hosted plugins have been seen to do. The model leaves out what they have not, and a search
/// starts again whenever more is seen.
struct HostTraits {
  /// Has Pod or Node if they read that kind from a lister. All other kinds are listed in any case.
  std::set<Kind> lists;
  /// The kinds for which they have event handlers, and those that they write.
  std::set<Kind> watches;
  std::set<Kind> writes;
  /// The objects that they create.
  std::set<ObjectKey> creates;
  /// Those of PreEnqueue, Hint and Filter that change their state.
  std::set<HostPoint> changing;
  /// Whether their handlers do anything about the scheduler's own updates of a pod's status.
  bool hearEchoes = false;
  /// If not, they need no host, and each answer is that of a new instance.
  bool keepState = false;

  bool operator==(const HostTraits&) const = default;
};

/// The plugins of one profile that run together.
class PluginHost {
 public:
  virtual ~PluginHost() = default;

  /// Equal for the plugins that share their state.
  virtual std::uint32_t number() const = 0;
  virtual const HostTraits& traits() const = 0;
  /// Whether the notifications of this plugin cache go to these plugins' event handlers.
  virtual bool listensOn(Kind cache) const = 0;
  virtual HostOutcome call(const HostRequest& request, const HostView& view,
                           const RevisionStore& revisions, const Release& release) const = 0;
  /// Records HostTraits::hearEchoes, and throws what makes the search start again.
  virtual void noteThatEchoesAreHeard() const = 0;
};

}  // namespace schedcheck
