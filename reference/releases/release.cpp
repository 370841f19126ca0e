#include "reference/releases/release.hpp"

#include <algorithm>
#include <limits>
#include <regex>

#include "support/algorithm.hpp"
#include "support/error.hpp"

namespace schedcheck {
namespace {

/// Returns the two ends of "a..b". A single name is both ends of its range.
std::pair<std::string, std::string> endsOf(const std::string& range) {
  const std::size_t dots = range.find("..");
  if (dots == std::string::npos) return {range, range};
  return {range.substr(0, dots), range.substr(dots + 2)};
}

constexpr std::string_view idealSuffix = "-ideal";

bool isIdeal(const std::string& name) {
  return name == idealRelease || name.ends_with(idealSuffix);
}

/// Returns the row of a name such as "1.34", "v1.36.3" or "1.35-ideal", or null.
const ReleaseRow* rowNamed(std::string name) {
  if (name == idealRelease) return &patchRows().back();
  if (isIdeal(name)) name.resize(name.size() - idealSuffix.size());
  if (name.starts_with('v')) name.erase(0, 1);
  const auto row = std::ranges::find_if(patchRows(), [&](const ReleaseRow& one) {
    return name == one.name() || name == one.version();
  });
  return row == patchRows().end() ? nullptr : &*row;
}

const ReleaseRow& findRow(const std::string& name) {
  if (const ReleaseRow* row = rowNamed(name)) return *row;
  std::string hint;
  const auto version = Version::parse(name);
  if (version && version->nearestRow().minor == version->minor)
    hint = "; the nearest is " + version->nearestRow().version();
  throw InputError("unknown release " + quote(name) + hint + "; known: " +
                   join(mapToVector(releaseRows(), &ReleaseRow::name)) + ", " + idealRelease);
}

/// Parses one end of a range. `ifOpen` stands for a number that is left out.
Version endOfRange(const std::string& name, int ifOpen) {
  if (name.empty()) return {ifOpen, ifOpen};
  const auto version = Version::parse(name);
  if (version && version->text() == name) return *version;
  if (version && version->text() == name + ".0") return {version->minor, ifOpen};
  throw InputError(quote(name) + " is not a release such as 1.34");
}

/// Parses "Name=true" or "Name=false" into the feature and its value.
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

}  // namespace

std::optional<Version> Version::parse(const std::string& text) {
  static const std::regex pattern(R"(v?1\.(\d{1,4})(?:\.(\d{1,4}))?(?:[-+].{0,200})?)");
  std::smatch match;
  if (!std::regex_match(text, match, pattern)) return std::nullopt;
  return Version{std::stoi(match[1]), match[2].matched ? std::stoi(match[2]) : 0};
}

const ReleaseRow& Version::nearestRow() const {
  return *std::ranges::min_element(patchRows(), {}, [&](const ReleaseRow& row) {
    return std::pair(std::abs(row.minor - minor),
                     row.minor == minor ? std::abs(row.patch - patch) : -row.patch);
  });
}

std::vector<std::string> expandReleases(const std::string& list) {
  std::vector<std::string> names;
  for (const std::string& item : splitAtCommas(list)) {
    const auto [from, to] = endsOf(item);
    if (from == item) {
      appendUnique(names, Release::named(item).name());
      continue;
    }
    if (isIdeal(from) || isIdeal(to))
      throw InputError("the range " + quote(item) + " cannot have an ideal release; list each");
    const ReleaseRow* first = from.empty() ? &patchRows().front() : &findRow(from);
    const ReleaseRow* last = to.empty() ? &patchRows().back() : &findRow(to);
    if (last < first)
      throw InputError("the range " + quote(item) + " has to start with the older release");
    const bool namesPatch = std::ranges::count(from, '.') > 1 || std::ranges::count(to, '.') > 1;
    for (const ReleaseRow* row = first; row <= last; ++row) {
      if (row->isLatestPatch || namesPatch) appendUnique(names, row->name());
    }
  }
  if (names.empty()) findRow(list);
  return names;
}

std::string abbreviateReleases(const std::vector<std::string>& names) {
  if (names.size() <= 2 || std::ranges::any_of(names, isIdeal) ||
      &findRow(names.back()) < &findRow(names.front()))
    return join(names);
  const std::string range = names.front() + ".." + names.back();
  return expandReleases(range) == names ? range : join(names);
}

Release Release::named(const std::string& name) {
  Release release;
  release.isUpstream_ = !isIdeal(name);
  release.row_ = &findRow(name);
  release.name_ = name == idealRelease ? name : release.row_->name();
  if (name.ends_with(idealSuffix)) release.name_ += idealSuffix;
  release.applyRow();
  return release;
}

Release Release::baselineOf(const Defect& defect) {
  Release release = named(defect.baseline + std::string(idealSuffix));
  for (const std::string& need : splitAtCommas(defect.needs)) {
    if (need.find('=') == std::string::npos) {
      release = release.with(findDefect(need));
      continue;
    }
    const auto [row, on] = parseSetting(need, false);
    release = release.with(row.feature, on);
  }
  release.applyRow();
  return release;
}

Release Release::withGates(const std::string& gates, std::vector<std::string>* skipped) const {
  Release release = *this;
  for (const std::string& setting : splitAtCommas(gates)) {
    const auto [row, on] = parseSetting(setting, true);
    // A gate that is locked on still takes the value true.
    if (!isUpstream_ || row_->gates.contains(row.key) || (on && has(row.feature))) {
      release = release.with(row.feature, on);
      release.gates_.push_back(setting);
    } else if (skipped != nullptr) {
      skipped->push_back(setting);
    } else {
      throw InputError(row.name + (has(row.feature) ? " is locked on in " : " does not exist in ") +
                       name_ + "; it can be set in " + row.gated);
    }
  }
  if (!gates.empty()) release.applyRow();
  return release;
}

void Release::applyRow() {
  for (const FeatureRow& feature : features()) {
    const auto entry = row_->features.find(feature.key);
    if (!chosen_.contains(feature.feature)) {
      features_[static_cast<std::size_t>(feature.feature)] =
          entry != row_->features.end() && meets(entry->second) ? 1 : 0;
    }
  }
  if (isUpstream_) {
    defects_.clear();
    for (const auto& [id, condition] : row_->defects) {
      if (meets(condition)) defects_.insert(id);
    }
  }
  indexDefects();
}

void Release::indexDefects() {
  const auto flagsFor = [&](const std::vector<std::string>& ids) {
    Flags flags(ids.size());
    std::ranges::transform(ids, flags.begin(), [&](const auto& id) { return hasDefect(id); });
    return flags;
  };
  oldBugs_ = flagsFor(defectIdsOf<OldBug>());
  mutants_ = flagsFor(defectIdsOf<Mutant>());
  unfixed_ = flagsFor(defectIdsOf<ProposedFix>());
}

Release Release::with(const Defect& defect) const {
  Release release = *this;
  release.name_ += " +" + defect.id;
  release.defects_.insert(defect.id);
  release.indexDefects();
  return release;
}

Release Release::with(Feature feature, bool on) const {
  const auto index = static_cast<std::size_t>(feature);
  Release release = *this;
  release.name_ += " " + features().at(index).name + (on ? "=true" : "=false");
  release.features_[index] = on ? 1 : 0;
  release.chosen_.insert(feature);
  return release;
}

Release Release::without(const std::vector<std::string>& ids) const {
  Release release = *this;
  for (const std::string& id : ids) {
    release.name_ += " -" + id;
    release.defects_.erase(findDefect(id).id);
  }
  release.indexDefects();
  return release;
}

Release Release::withoutDefects() const {
  Release release = *this;
  release.name_ += " without its defects";
  release.defects_.clear();
  release.indexDefects();
  return release;
}

Release Release::withoutFilterDefects() const {
  std::vector<std::string> ids = defectIds();
  std::erase_if(ids, [](const std::string& id) { return !findDefect(id).altersFilter; });
  return without(ids);
}

std::vector<std::string> Release::defectIds() const {
  std::vector<std::string> ids;
  for (const Defect& defect : defects()) {
    if (hasDefect(defect.id)) ids.push_back(defect.id);
  }
  return ids;
}

bool Release::meets(const std::string& condition) const {
  if (condition.empty()) return true;
  if (std::ranges::count(conditionWords(), condition) == 0)
    throw InputError(unknownNameMessage("condition", condition, conditionWords()));
  return has(condition.starts_with("hints")
                 ? Feature::SchedulerQueueingHints
                 : Feature::SchedulerAsyncPreemption) == condition.ends_with("on");
}

bool Release::isWithin(const std::string& term) const {
  const std::size_t space = term.find(' ');
  const auto [from, to] = endsOf(term.substr(0, space));
  const Version own{row_->minor, row_->patch};
  const bool early = own < endOfRange(from, 0);
  const bool late = own > endOfRange(to, std::numeric_limits<int>::max());
  return meets(space == std::string::npos ? "" : term.substr(space + 1)) && !early && !late;
}

bool Release::isAmong(const std::string& releases) const {
  // Every term is evaluated, so that a mistake in a later one is reported too.
  return std::ranges::count_if(splitAtCommas(releases),
                               [&](const std::string& term) { return isWithin(term); }) > 0;
}

std::vector<Release> withHintsOnAndOff(const ReleaseRow& row) {
  const Release release = Release::named(row.name());
  if (!row.gates.contains("SchedulerQueueingHints")) return {release};
  return {release, release.withGates(release.lacks(Feature::SchedulerQueueingHints)
                                         ? "SchedulerQueueingHints=true"
                                         : "SchedulerQueueingHints=false")};
}

}  // namespace schedcheck
