// What `prove --fix` has made of a plugin file.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "checker/prover/proof_result.hpp"

namespace schedcheck {

struct Repair {
  struct Hint {
    /// What the hint tests: the rules under `old` and `new`, at least in part only that a value
    /// which they read has changed, or nothing.
    enum class Basis : std::uint8_t { Rule, Fields, Always };

    ClusterEvent event;
    std::string queue;
    Basis basis{};
    /// Whether it takes the place of a hint that was too strict.
    bool isReplacement = false;
  };

  std::string plugin;
  /// The names of the file that was read, and of the one to write.
  std::string originalName;
  std::string repairedName;
  /// The text of the file before and after.
  std::string original;
  std::string repaired;
  std::vector<Hint> hints;
  /// Whether the repaired text is proved, and so may be written.
  bool isProved = false;
  /// The changes that resolve a rejection although the release sends no event for them.
  std::vector<WakeupGap> withoutEvent;
  /// The caches that can lag and activate no pod, and whether pods wait at Permit without that.
  std::vector<std::string> silentCaches;
  bool waitsWithoutActivation = false;
  /// A change for which one of the new hints requeues a pod that still fits nowhere.
  std::optional<Scenario> needless;
  /// The registrations as Go or, if that is empty, why they cannot be written in it.
  std::string go;
  std::string whyNoGo;
};

}  // namespace schedcheck
