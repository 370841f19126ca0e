// The changes that the author of a remote plugin says cannot happen in their cluster. They are the
// key `exclude` of the plugin's document.
#pragma once

#include "checker/trace/limitation.hpp"
#include "model/api_server/change.hpp"
#include "reference/framework/scheduler_setup.hpp"

namespace schedcheck {

class Exclusions {
 public:
  /// The objects must outlive the result. Throws InputError for an entry with an unknown kind.
  Exclusions(const SchedulerSetup& setup, const std::vector<Object>& objects);

  bool exclude(const Change& change) const;
  /// Returns one assumption for each entry.
  Limitations limitations() const;

 private:
  /// An entry with a field stands for the patches of that field, and of all below it.
  struct Entry {
    std::string plugin;
    Kind kind{};
    Change::Verb verb{};
    Path field;
  };

  bool touches(const Change& change, const Path& field) const;

  const std::vector<Object>& objects_;
  std::vector<Entry> entries_;
};

}  // namespace schedcheck
