// A plugin is a pure function. What a real one would do to its own state or to the world, it
// returns as a list of effects, and the reference carries them out.
#pragma once

#include <array>
#include <functional>
#include <vector>

#include "model/api/object.hpp"

namespace schedcheck {

/// The moments at which a plugin can have effects.
enum class Hook : std::uint8_t {
  PostFilter,
  Reserve,
  Permit,
  PreBind,
  PostBind,
  Unreserve,
  Timer,
  PreEnqueue
};

constexpr std::array<const char*, 8> hookNames{"postFilter", "reserve",   "permit", "preBind",
                                               "postBind",   "unreserve", "timer",  "preEnqueue"};

enum class EffectVerb : std::uint8_t {
  /// Puts the object in a cache, until its informer brings another version or the deletion.
  Assume,
  /// Sets the cache's entry back to what its informer last brought, if anything.
  Restore,
  /// Updates the object in the API server.
  Write,
  /// The API server refuses a write. No effect follows this one.
  Fail,
  /// These three are about a pod, which is activated, or allowed or rejected at Permit.
  Activate,
  Allow,
  Reject,
  /// Starts or restarts the plugin's timer for the pod that it has been called for.
  StartTimer,
  /// Only hosted plugins have these three: they delete an object, bind a pod, or choose the node
  /// for which PostFilter nominates the pod.
  Delete,
  Bind,
  Nominate,
};

struct Effect {
  EffectVerb verb{};
  Value object;
  Kind cache{};
  std::uint16_t seconds = 0;

  bool operator==(const Effect&) const = default;
};

/// One possible outcome of a call, in the order in which its effects happen.
using Effects = std::vector<Effect>;

/// Returns the object that the API server has under a name, or null.
using StoredObjects = std::function<Value(const ObjectKey&)>;

/// What a plugin knows of its scheduling cycle, beside the pod and the node.
struct Circumstances {
  /// At PostFilter: the nodes that its own Filter has rejected, and whether another plugin's
  /// PreFilter has ended the attempt before its own ran.
  Value rejectedNodes = {};
  bool missedPreFilter = false;
  /// At PreBind: the pod lister has no pod of this name any more.
  bool podIsGone = false;
  /// At the PostFilter of a plugin in another process: why each node was rejected.
  Value nodeStatuses = {};
};

}  // namespace schedcheck
