#include "checker/slicing/node_profiles.hpp"

#include <algorithm>

#include "checker/changes/readers.hpp"
#include "checker/workloads/pod_constraints.hpp"
#include "model/api/pod_requests.hpp"
#include "properties/node_verdicts.hpp"
#include "reference/framework/dry_run_preemption.hpp"

namespace schedcheck {
namespace {

void noteTie(const Tie& tie, std::vector<Site>& sites, const std::map<Symbol, Site*>& byName) {
  const auto domainOf = [&](const Site& site) {
    return tie.key.empty() ? Value(site.node->name.name) : site.node->labels()[tie.key];
  };
  using Pods = std::vector<const Object*>;
  std::map<Symbol, std::shared_ptr<Pods>> domains;
  for (const Site& site : sites) domains[domainOf(site).symbol()] = std::make_shared<Pods>();
  for (const Object* pod : tie.pods) {
    const Value domain = domainOf(*byName.at(pod->node));
    if (!domain.isNull()) domains[domain.symbol()]->push_back(pod);
  }
  for (Site& site : sites) {
    const std::shared_ptr<Pods>& pods = domains[domainOf(site).symbol()];
    const std::size_t count = domainOf(site).isNull() ? 0 : pods->size();
    const bool counts = tie.sort == Tie::Sort::Counts;
    site.kind += " " + std::to_string(std::min(count, counts ? 1 : mostLinchpins + 1));
    if (tie.sort == Tie::Sort::Attracts && tie.pods.size() <= mostLinchpins) {
      // A pod that is its own peer may go anywhere once the last one has gone.
      std::ranges::copy(tie.pods, std::back_inserter(site.linchpins));
    } else if (count > 0 && counts) {
      site.load += count;
      const auto own = std::ranges::find(*pods, site.node->name.name, &Object::node);
      site.linchpins.push_back(own != pods->end() ? *own : pods->front());
    } else if (count > mostLinchpins) {
      site.isEntrenched = true;
      site.crowds.push_back(pods);
    } else if (count > 0) {
      std::ranges::copy(*pods, std::back_inserter(site.linchpins));
    }
  }
}

/// For each label or annotation that is read, the values that it is compared with.
using Vocabulary = std::map<Path, std::set<Symbol>>;

/// Two nodes that one rule rejects can be one label, or several, away from passing it.
class Relabeller {
 public:
  Relabeller(const NodeVerdicts& panel, Vocabulary vocabulary)
      : panel_(panel), vocabulary_(std::move(vocabulary)) {}

  std::string curesOf(const Site& site) {
    std::string likeness = site.verdicts;
    for (const auto& [path, values] : vocabulary_) {
      const Value& own = site.node->manifest.at(path);
      likeness += own.isNull() ? ";" : ";=" + (values.contains(own.symbol()) ? own.text() : "");
    }
    const auto [known, fresh] = cures_.try_emplace(likeness);
    for (const auto& [path, values] : fresh ? vocabulary_ : Vocabulary()) {
      std::vector<Value> tried(values.begin(), values.end());
      tried.insert(tried.end(), {Value(), "other"});
      const auto cures = [&, at = path](const Value& value) {
        return panel_.accepts(site.node->manifest.with(at, value));
      };
      if (std::ranges::any_of(tried, cures)) known->second += " " + path.back().text();
    }
    return known->second;
  }

 private:
  const NodeVerdicts& panel_;
  Vocabulary vocabulary_;
  std::map<std::string, std::string> cures_;
};

/// What is read of a node's labels, and compared with what does not come from other nodes.
Vocabulary labelsRead(const PodContext& setting, const SchedulerSetup& setup,
                      const search::Limits& limits) {
  Objects objects{setting.pod};
  std::ranges::copy_if(setting.objects, std::back_inserter(objects),
                       [](const Object& one) { return isCustom(one.name.kind); });
  const ReadSet reads = readsOf(setup, objects, limits);
  Vocabulary vocabulary;
  for (const auto& [path, use] : reads.of(Kind::Node)) {
    if (path.size() != 3 || path[0] != "metadata" || path[2] == anyItem) continue;
    std::set<Symbol>& values = vocabulary[path];
    for (const Value& value : use.comparedWith) values.insert(value.symbol());
  }
  return vocabulary;
}

/// Where room is lacking: a pod whose going makes enough, or else those that make the most.
void noteRoom(const Object& pod, Site& site) {
  const Value wanted = podRequests(pod.manifest).with({"pods"}, Value::count(1));
  std::vector<Value> held;
  held.reserve(site.pods.size());
  for (const Object* other : site.pods)
    held.push_back(podRequests(other->manifest).with({"pods"}, Value::count(1)));
  std::vector<const Object*> largest;
  std::vector<const Object*> sufficient = site.pods;
  for (const auto& [name, amount] : wanted.entries()) {
    Number lacking = amount.number() - site.node->status()["allocatable"][name].number();
    for (const Value& one : held) lacking = lacking + one[name].number();
    if (lacking <= Number{} || held.empty()) continue;
    const auto amountOf = [&, key = name](const Object* other) {
      return held[static_cast<std::size_t>(std::ranges::find(site.pods, other) - site.pods.begin())]
                 [key]
                     .number();
    };
    std::erase_if(sufficient, [&](const Object* other) { return amountOf(other) < lacking; });
    const Object* most = std::ranges::max(site.pods, {}, amountOf);
    if (amountOf(most) > Number{}) largest.push_back(most);
    site.kind += " " + name.text() + (amountOf(most) >= lacking ? "+" : "-");
    site.isEntrenched |= sufficient.empty();
  }
  if (largest.empty()) return;
  if (!sufficient.empty() && std::ranges::find_first_of(largest, sufficient) == largest.end())
    largest = {sufficient.front()};
  site.kind += sufficient.empty() ? "-" : "+";
  site.linchpins.insert(site.linchpins.end(), largest.begin(), largest.end());
}

/// By a dry run on the whole input.
void noteVictims(const PodContext& setting, const SchedulerSetup& setup,
                 const std::map<Symbol, Site*>& byName) {
  const Profile& profile = *setup.profileOf(setting.pod);
  if (profile.preemption == noPlugin || setting.pod.spec()["preemptionPolicy"].text() == "Never")
    return;
  RevisionStore revisions;
  std::vector<RevisionId> cached;
  std::vector<RevisionId> listed;
  for (const Object& object : setting.objects) {
    if (object.finished) continue;
    (object.is(Kind::Node) || object.is(Kind::Pod) ? cached : listed)
        .push_back(revisions.introduce(object));
  }
  const AttemptKey key{revisions.introduce(setting.pod), revisions.viewOf(cached),
                       revisions.viewOf(listed)};
  const DryRun run = runDryRun(profile, setup.release, revisions,
                               runAttempt(profile, setup.release, revisions, key));
  if (run.choices.empty()) return;
  Site& site = *byName.at(run.choices.front().node);
  site.kind += " chosen";
  for (const RevisionId victim : run.choices.front().victims)
    site.victims.push_back(*std::ranges::find(site.pods, revisions[victim].name, &Object::name));
}

}  // namespace

std::string textOf(const std::vector<Status>& verdicts) {
  std::string text;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    if (!passes(verdicts[i])) text += std::to_string(i) + verdicts[i].rule.text() + ";";
  }
  return text;
}

std::vector<Site> takeCensus(const PodContext& setting, const SchedulerSetup& setup,
                             const search::Limits& limits) {
  std::vector<Site> sites;
  for (const Object& object : setting.objects) {
    if (object.is(Kind::Node)) sites.emplace_back().node = &object;
  }
  std::map<Symbol, Site*> byName;
  for (Site& site : sites) byName[site.node->name.name] = &site;
  std::vector<const Object*> placed;
  for (const Object& object : setting.objects) {
    const auto site = byName.find(object.node);
    if (site == byName.end() || object.finished) continue;
    site->second->pods.push_back(&object);
    placed.push_back(&object);
  }

  const Snapshot cluster = snapshotOf(setting.objects);
  const NodeVerdicts panel(*setup.profileOf(setting.pod), setting.pod, cluster);
  Relabeller relabeller(panel, labelsRead(setting, setup, limits));
  for (Site& site : sites) {
    if (limits.isExpired()) return {};
    const std::vector<Status> verdicts = panel.on(site.node->manifest);
    for (std::size_t i = 0; i < verdicts.size(); ++i)
      site.rejectors |= passes(verdicts[i]) ? 0 : only(panel.plugins()[i]);
    site.rejectors |=
        refusersOf(*setup.profileOf(setting.pod), setting.pod, cluster, site.node->manifest);
    site.kind = site.verdicts = textOf(verdicts);
    site.objections =
        static_cast<std::size_t>(std::ranges::count_if(verdicts, std::not_fn(passes)));
    const auto first = std::ranges::find_if_not(verdicts, passes);
    if (first != verdicts.end())
      site.firstRejector = panel.plugins()[static_cast<std::size_t>(first - verdicts.begin())];
    if (site.objections > 0) site.cures = relabeller.curesOf(site);
    site.kind += site.cures;
    noteRoom(setting.pod, site);
  }
  const auto isLesser = [&](const Object* other) { return other->priority < setting.pod.priority; };
  if (std::ranges::count(sites, 0U, &Site::objections) == 0 &&
      std::ranges::any_of(placed, isLesser))
    noteVictims(setting, setup, byName);
  for (const Tie& tie : tiesOf(setting.pod, placed)) noteTie(tie, sites, byName);
  return sites;
}

}  // namespace schedcheck
