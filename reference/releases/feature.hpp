// Intended behaviour that came or went between releases.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace schedcheck {

enum class Feature : std::uint8_t {
  QueueingHints,
  PopFromBackoffQ,
  AsyncPreemption,
  PreCheck,
  PreFilterSkip,
  AllFiltersRun,
  GatingFilter,
  ErrorCounter,
  NomineeStubs,
  UnheardEventsDropped,
  AnnotationEvents,
  FiveMinutePool,
  PreCheckOfEveryTaint,
  TaintFallback,
  NominationForExpectation,
  OnePodListener,
  FailureFromLister,
  ActivationSkipsGate,
  PatientEviction,
  InMemoryVictimActivates,
  GatedNominees,
  FlushRestartsClock,
  GatedNamesakeReplaces,
  NamesakesCoexist,
};

struct FeatureRow {
  Feature feature;
  /// For a feature gate, upstream's name.
  std::string name;
  /// For the reader of the table.
  std::string description;
  /// Where it is on by default, in the notation of Release::isAmong.
  std::string releases;
  /// Where a feature gate can turn it on and off.
  std::string gated = {};
};

/// In the order of Feature. A row may depend on those before it.
const std::vector<FeatureRow>& features();

}  // namespace schedcheck
