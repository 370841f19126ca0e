#include "reference/releases/release.hpp"

#include <algorithm>
#include <limits>
#include <sstream>

#include "model/data/number.hpp"
#include "support/error.hpp"

namespace schedcheck {
namespace {

std::vector<std::string> itemsOf(const std::string& list) {
  std::vector<std::string> items;
  std::istringstream text(list);
  for (std::string item; std::getline(text >> std::ws, item, ',');) {
    items.push_back(item.erase(item.find_last_not_of(' ') + 1));
  }
  return items;
}

/// The ends of "a..b", or the one name twice.
std::pair<std::string, std::string> endsOf(const std::string& range) {
  const std::size_t dots = range.find("..");
  if (dots == std::string::npos) return {range, range};
  return {range.substr(0, dots), range.substr(dots + 2)};
}

const ReleaseRow& findRow(const std::string& name) {
  std::vector<std::string> known;
  for (const ReleaseRow& row : releaseRows()) {
    const std::string bare = name.substr(name.starts_with('v') ? 1 : 0);
    if (bare == row.name() || bare == row.version()) return row;
    known.push_back(row.name());
  }
  throw InputError("unknown release " + quote(name) + "; known: " + join(known) + ", " +
                   idealRelease);
}

std::int64_t minorOf(const std::string& name, std::int64_t ifOpen) {
  if (name.empty()) return ifOpen;
  const auto minor = name.starts_with("1.") ? parseInteger(name.substr(2)) : std::nullopt;
  if (!minor) throw InputError(quote(name) + " is not a release such as 1.34");
  return minor->whole();
}

/// The row that "Name=true" or "Name=false" speaks of, and the value.
std::pair<const FeatureRow&, bool> parseSetting(const std::string& setting, bool gatesOnly) {
  const std::string name = setting.substr(0, setting.find('='));
  const bool on = setting == name + "=true";
  if (!on && setting != name + "=false") {
    throw InputError("the feature gate " + quote(setting) + " is not Name=true or Name=false");
  }
  std::vector<std::string> known;
  for (const FeatureRow& row : features()) {
    if (gatesOnly && row.gated.empty()) continue;
    if (row.name == name) return {row, on};
    known.push_back(row.name);
  }
  throw InputError("unknown feature gate " + quote(name) + "; known: " + join(known));
}

std::size_t bitOf(const FeatureRow& row) {
  return static_cast<std::size_t>(row.feature);
}

}  // namespace

const std::vector<ReleaseRow>& releaseRows() {
  static const std::vector<ReleaseRow> rows{
      {23, 5, true},   {24, 3, true}, {25, 3, true},  {26, 15, false}, {27, 16, false},
      {28, 15, false}, {29, 4, true}, {30, 3, true},  {31, 4, true},   {32, 2, true},
      {33, 4, true},   {34, 3, true}, {36, 3, false}, {37, 2, false}};
  return rows;
}

std::vector<std::string> expandReleases(const std::string& list) {
  std::vector<std::string> names;
  const auto add = [&](const std::string& name) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  };
  for (const std::string& item : itemsOf(list)) {
    if (item == idealRelease) {
      add(item);
      continue;
    }
    const auto [from, to] = endsOf(item);
    const ReleaseRow* first =
        from.empty() && !item.empty() ? &releaseRows().front() : &findRow(from);
    const ReleaseRow* last = to.empty() ? &releaseRows().back() : &findRow(to);
    if (last < first)
      throw InputError("the range " + quote(item) + " has to start with the older release");
    for (; first <= last; ++first) add(first->name());
  }
  if (names.empty()) findRow(list);
  return names;
}

Release Release::named(const std::string& name) {
  Release release;
  release.isUpstream_ = name != idealRelease;
  const ReleaseRow& row = findRow(release.isUpstream_ ? name : defaultRelease);
  release.name_ = release.isUpstream_ ? row.name() : name;
  release.minor_ = row.minor;
  release.derive();
  return release;
}

Release Release::baselineOf(const Defect& defect) {
  Release release = named(idealRelease);
  for (const std::string& need : itemsOf(defect.needs)) {
    if (need.find('=') == std::string::npos) {
      release = release.with(findDefect(need));
      continue;
    }
    const auto [row, on] = parseSetting(need, false);
    release = release.with(row.feature, on);
  }
  release.derive();
  return release;
}

Release Release::withGates(const std::string& gates, std::vector<std::string>* passedOver) const {
  Release release = *this;
  for (const std::string& setting : itemsOf(gates)) {
    const auto [row, on] = parseSetting(setting, true);
    // A gate that is locked on still takes the value true.
    if (!isUpstream_ || isAmong(row.gated) || (on && has(row.feature))) {
      release = release.with(row.feature, on);
      release.gates_.push_back(setting);
    } else if (passedOver != nullptr) {
      passedOver->push_back(setting);
    } else {
      throw InputError(row.name + (has(row.feature) ? " is locked on in " : " does not exist in ") +
                       name_ + "; it can be set in " + row.gated);
    }
  }
  if (!gates.empty()) release.derive();
  return release;
}

void Release::derive() {
  for (const FeatureRow& row : features()) {
    if (!chosen_[bitOf(row)]) features_[bitOf(row)] = isAmong(row.releases);
  }
  if (!isUpstream_) return;
  for (const Defect& defect : defects()) set(defect, isAmong(defect.releases));
}

Release Release::with(const Defect& defect) const {
  Release release = *this;
  release.name_ += " +" + defect.id;
  release.set(defect, true);
  return release;
}

Release Release::with(Feature feature, bool on) const {
  const FeatureRow& row = features().at(static_cast<std::size_t>(feature));
  Release release = *this;
  release.name_ += " " + row.name + (on ? "=true" : "=false");
  release.features_[bitOf(row)] = on;
  release.chosen_.set(bitOf(row));
  return release;
}

Release Release::without(const std::vector<std::string>& ids) const {
  Release release = *this;
  for (const std::string& id : ids) {
    release.name_ += " -" + id;
    release.set(findDefect(id), false);
  }
  return release;
}

Release Release::withoutDefects() const {
  Release release = *this;
  release.name_ += " without its defects";
  release.defects_.clear();
  release.switches_.reset();
  return release;
}

std::vector<std::string> Release::defectIds() const {
  std::vector<std::string> ids;
  for (const Defect& defect : defects()) {
    if (hasDefect(defect.id)) ids.push_back(defect.id);
  }
  return ids;
}

void Release::set(const Defect& defect, bool on) {
  if (on) {
    defects_.insert(defect.id);
  } else {
    defects_.erase(defect.id);
  }
  if (defect.toggle) switches_[static_cast<std::size_t>(*defect.toggle)] = on;
}

bool Release::isWithin(const std::string& term) const {
  const std::size_t space = std::min(term.find(' '), term.size());
  const auto [from, to] = endsOf(term.substr(0, space));
  const bool early = minor_ < minorOf(from, 0);
  const bool late = minor_ > minorOf(to, std::numeric_limits<int>::max());
  const std::string condition = term.substr(space);
  bool met = true;
  if (condition == " hints on" || condition == " hints off") {
    met = has(Feature::QueueingHints) == condition.ends_with("on");
  } else if (condition == " async on" || condition == " async off") {
    met = has(Feature::AsyncPreemption) == condition.ends_with("on");
  } else if (!condition.empty()) {
    throw InputError(unknown("condition", condition.substr(1),
                             {"hints on", "hints off", "async on", "async off"}));
  }
  return !early && !late && met;
}

bool Release::isAmong(const std::string& releases) const {
  return std::ranges::count_if(itemsOf(releases),
                               [&](const std::string& term) { return isWithin(term); }) > 0;
}

}  // namespace schedcheck
