// The remote plugins of one profile, as the reference sees them: what a request says of the
// cluster, and the calls that move their state on.
#pragma once

#include "conformance/remote/client.hpp"

namespace schedcheck::conformance {

/// Returns the list with the objects of `removed` taken out, and those of `added` put in. Objects
/// are matched by kind, namespace and name, so an added one replaces its older revision.
Value withReplaced(const Value& list, const Value& removed, const Value& added = {});

/// Converts a reported status. After a panic the status is missing, which counts as Error.
Status statusOf(const Value& reported, Symbol pod, Symbol node);

class RemoteHost final : public PluginHost {
 public:
  /// `description` is the reply to the `load` of this plugin, and `name` is that of the group.
  RemoteHost(std::shared_ptr<PluginClient> client, std::string plugin, const Value& description,
             const std::string& name);

  std::uint32_t number() const override { return number_; }
  const HostTraits& traits() const override { return traits_; }
  bool listensOn(Kind cache) const override;
  HostOutcome call(const HostRequest& request, const HostView& view, const RevisionStore& revisions,
                   const Release& release) const override;
  void noteThatEchoesAreHeard() const override;

  const std::vector<Kind>& caches() const { return caches_; }

  /// Returns the keys `instance`, `state` and `cluster` of a request about the pod, which may be
  /// null. If the snapshot has pods added or removed, as in a preemption dry run, the result
  /// describes the original, and the request lists those pods apart.
  Value requestIn(const Snapshot& cluster, const Value& pod) const;

 private:
  std::shared_ptr<PluginClient> client_;
  std::string plugin_;
  Value instance_;
  std::uint32_t number_;
  HostTraits traits_;
  std::vector<Kind> caches_;
};

}  // namespace schedcheck::conformance
