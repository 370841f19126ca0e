#include "reference/release.hpp"

#include <algorithm>
#include <sstream>

#include "model/error.hpp"

namespace schedcheck {

const std::vector<ReleaseRow>& releaseRows() {
  static const std::vector<ReleaseRow> rows{
      {"1.34", "kube-scheduler 1.34.3, bugs included", 34, {}},
      {"ideal", "the features of 1.34 with every defect off", 0, {}}};
  return rows;
}

Release Release::named(const std::string& name) {
  const auto row = std::ranges::find(releaseRows(), name, &ReleaseRow::name);
  if (row == releaseRows().end()) {
    std::vector<std::string> known;
    for (const ReleaseRow& other : releaseRows()) known.push_back(other.name);
    throw InputError("unknown release " + quote(name) + "; known: " + join(known));
  }
  Release release;
  release.name_ = name;
  release.features_ = row->features;
  for (const Defect& defect : defects()) {
    if (row->minor != 0 && defect.firstMinor <= row->minor && row->minor <= defect.lastMinor)
      release.add(defect);
  }
  return release;
}

Release Release::baselineOf(const Defect& defect) {
  return named("ideal").withGates(defect.baselineGates);
}

Release Release::withGates(const std::string& gates) const {
  Release release = *this;
  std::istringstream list(gates);
  for (std::string setting; std::getline(list >> std::ws, setting, ',');) {
    const std::string gate = setting.substr(0, setting.find('='));
    const bool on = setting == gate + "=true";
    if (!on && setting != gate + "=false") {
      throw InputError("the feature gate " + quote(setting) + " is not Name=true or Name=false");
    }
    if (gate == "SchedulerPopFromBackoffQ") {
      release.features_.popFromBackoffQ = on;
    } else if (gate == "SchedulerAsyncPreemption") {
      release.features_.asyncPreemption = on;
    } else if (gate != "SchedulerQueueingHints") {
      throw InputError("unknown feature gate " + quote(gate) +
                       "; known: SchedulerAsyncPreemption, SchedulerPopFromBackoffQ, "
                       "SchedulerQueueingHints");
    } else if (!on) {
      throw InputError("SchedulerQueueingHints is locked on in this release");
    }
    release.name_ += " " + setting;
  }
  return release;
}

Release Release::with(const Defect& defect) const {
  Release release = *this;
  release.name_ += " +" + defect.id;
  release.add(defect);
  return release;
}

Release Release::withoutDefects() const {
  Release release = named("ideal");
  release.features_ = features_;
  return release;
}

void Release::add(const Defect& defect) {
  defects_.insert(defect.id);
  if (defect.toggle) switches_.set(static_cast<std::size_t>(*defect.toggle));
}

}  // namespace schedcheck
