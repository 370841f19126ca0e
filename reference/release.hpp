// Which scheduler the reference plays: a set of features and a set of defects.
#pragma once

#include <bitset>
#include <set>
#include <string>
#include <vector>

#include "reference/defect.hpp"

namespace schedcheck {

struct Features {
  bool popFromBackoffQ = true;
  bool asyncPreemption = true;

  bool operator==(const Features&) const = default;
};

struct ReleaseRow {
  std::string name;
  std::string description;
  /// It has the defects whose range holds this minor release; 0 has none.
  int minor;
  Features features;
};

const std::vector<ReleaseRow>& releaseRows();
constexpr const char* defaultRelease = "1.34";

class Release {
 public:
  /// Fails with the known names if there is no such release.
  static Release named(const std::string& name);
  /// `ideal`, with what the defect needs in order to show, but without the defect.
  static Release baselineOf(const Defect& defect);

  /// Applies a list such as "SchedulerAsyncPreemption=false,...".
  Release withGates(const std::string& gates) const;
  Release with(const Defect& defect) const;
  Release withoutDefects() const;

  const std::string& name() const { return name_; }
  const Features& features() const { return features_; }
  bool has(Switch toggle) const { return switches_[static_cast<std::size_t>(toggle)]; }
  bool hasDefect(const std::string& id) const { return defects_.contains(id); }

 private:
  void add(const Defect& defect);

  std::string name_;
  Features features_;
  std::set<std::string> defects_;
  std::bitset<256> switches_;
};

}  // namespace schedcheck
