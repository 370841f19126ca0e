#include "reference/releases/feature.hpp"

#include <map>

#include "reference/releases/release_files.hpp"

namespace schedcheck {

const std::vector<FeatureRow>& features() {
  // Programs read these names in the output of `list releases --json`, so they cannot change.
  static const std::map<Feature, std::string> listedAs{
      {Feature::NominatorKeepsReferences, "NomineeStubs"},
      {Feature::UnregisteredEventsDropped, "UnheardEventsDropped"},
      {Feature::FlushAfterFiveMinutes, "FiveMinutePool"},
      {Feature::TerminatingVictimsSkipped, "PatientEviction"},
      {Feature::ActivationSkipsPreEnqueue, "ActivationSkipsGate"},

      {Feature::AddOverwritesUnschedulable, "GatedNamesakeReplaces"},
      {Feature::SameNameCoexists, "NamesakesCoexist"}};
  static const std::vector<FeatureRow> rows = [] {
    std::vector<FeatureRow> all;
    for (const std::string& key : enumeratorNames(Feature{})) {
      const auto feature = static_cast<Feature>(all.size());
      all.push_back({feature, key, listedAs.contains(feature) ? listedAs.at(feature) : key,
                     releasesWith(&ReleaseRow::gates, key)});
    }
    return all;
  }();
  return rows;
}

}  // namespace schedcheck
