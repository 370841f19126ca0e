// The program hint-rates, which measures how precise the hints of plugin files are:
//
//   hint-rates COUNT FILE...
//
// It draws COUNT random changes as `drift` does. For each file, and for the in-tree plugin of the
// same name with and without its defects, it prints how many of them meet a pod that the plugin
// rejects, how many requeue that pod although no node accepts it anew, and how many fail to
// although one does.
#include <iostream>

#include "conformance/differential/drift_cases.hpp"
#include "model/data/json.hpp"
#include "reference/plugins/plugin_file.hpp"
#include "support/algorithm.hpp"

namespace schedcheck::conformance {
namespace {

struct Rates {
  std::size_t rejected = 0;
  std::size_t needless = 0;
  std::size_t lost = 0;
  std::map<std::string, std::size_t> needlessByEvent;

  Value value() const {
    Value byEvent = Value::map({});
    for (const auto& [event, count] : needlessByEvent)
      byEvent = byEvent.with({event}, Value::count(count));
    return Value::map({{"needlessByEvent", byEvent},
                       {"rejected", Value::count(rejected)},
                       {"needless", Value::count(needless)},
                       {"lost", Value::count(lost)}});
  }
};

/// For each node, whether the plugin accepts the pod there.
std::map<Symbol, bool> acceptance(const Plugin& plugin, const Object& pod,
                                  const std::vector<Object>& objects) {
  const Snapshot cluster = snapshotOf(objects);
  const auto cycle = plugin.beginCycle(pod, cluster);
  const auto run = [&](ExtensionPoint point, const Value& node) {
    return plugin.implements(point) ? cycle->run(point, node) : Status{};
  };
  const Status early =
      plugin.implements(ExtensionPoint::PreFilter) ? cycle->preFilter().status : Status{};
  std::map<Symbol, bool> accepts;
  for (const Value& node : cluster.all(Kind::Node).items()) {
    accepts[nameOf(node)] =
        run(ExtensionPoint::PreEnqueue, {}).ok() &&
        (early.code == Code::Skip || (early.ok() && run(ExtensionPoint::Filter, node).ok()));
  }
  return accepts;
}

bool requeues(const Plugin& plugin, const DriftCase& one) {
  const std::vector<Registration>& all = plugin.registrations();
  for (std::size_t i = 0; i < all.size(); ++i) {
    const auto isRegistered = [&](ClusterEvent event) { return all[i].event.matches(event); };
    if (std::ranges::any_of(one.events, isRegistered) &&
        (!all[i].hasFunction ||
         plugin.hint(i, one.pod, one.before, one.after, snapshotOf(one.objects))))
      return true;
  }
  return false;
}

void count(const Plugin& plugin, const DriftCase& one, Rates& rates) {
  const ObjectKey changed = Object(one.after.isNull() ? one.before : one.after).name;
  std::vector<Object> earlier = one.objects;
  std::erase_if(earlier, [&](const Object& object) { return object.name == changed; });
  if (!one.before.isNull()) earlier.emplace_back(one.before);
  std::map<Symbol, bool> before =
      acceptance(plugin, changed == one.pod.name ? Object(one.before) : one.pod, earlier);
  if (std::ranges::all_of(before, [](const auto& node) { return node.second; })) return;
  const bool helps =
      std::ranges::any_of(acceptance(plugin, one.pod, one.objects),
                          [&](const auto& node) { return node.second && !before[node.first]; });
  ++rates.rejected;
  if (helps == requeues(plugin, one)) return;
  ++(helps ? rates.lost : rates.needless);
  if (!helps) ++rates.needlessByEvent[one.events.front().text()];
}

/// Such a change frees room only through a nomination or a wait at Permit, which a case lacks.
bool isOfOtherPendingPod(const DriftCase& one) {
  const Object changed(one.after.isNull() ? one.before : one.after);
  return changed.isPending() && changed.name != one.pod.name;
}

void measure(std::size_t wanted, const std::vector<Document>& files) {
  const Release release = Release::named(defaultRelease());
  const Release ideal = release.withoutDefects();
  std::vector<std::array<Rates, 3>> rates(files.size());
  for (std::size_t world = 0, done = 0; done < wanted; ++world) {
    const auto [config, cases] = driftCases(release, 1, world);
    std::vector<DriftCase> changes = filterToVector(cases, [](const DriftCase& one) {
      return !one.events.empty() && !isOfOtherPendingPod(one);
    });
    changes.resize(std::min(changes.size(), wanted - done));
    done += changes.size();
    const auto& given = config.profiles.front().arguments;
    for (std::size_t i = 0; i < files.size(); ++i) {
      const std::string& name = files[i]["name"].text();
      const Document arguments = given.contains(name) ? given.at(name) : Document();
      const std::array plugins{loadPlugin(files[i], arguments, release),
                               loadInTreePlugin(name, arguments, release),
                               loadInTreePlugin(name, arguments, ideal)};
      for (const DriftCase& one : changes) {
        for (const std::size_t side : {0U, 1U, 2U})
          count(*plugins.at(side), one, rates[i].at(side));
      }
    }
  }
  for (std::size_t i = 0; i < files.size(); ++i) {
    std::cout << compactJson(Value::map({{"plugin", files[i]["name"].text()},
                                         {"file", rates[i][0].value()},
                                         {"inTree", rates[i][1].value()},
                                         {"ideal", rates[i][2].value()}}))
              << "\n";
  }
}

}  // namespace
}  // namespace schedcheck::conformance

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words + 1, words + count);
  if (arguments.size() < 2) throw std::invalid_argument("usage: hint-rates COUNT FILE...");
  std::vector<schedcheck::Document> files;
  for (const std::string& path : std::span(arguments).subspan(1))
    files.push_back(schedcheck::readDocuments(path).at(0));
  schedcheck::conformance::measure(std::stoul(arguments.at(0)), files);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "hint-rates: " << error.what() << "\n";
  return 2;
}
