#include "checker/survey.hpp"

#include <algorithm>

#include "model/expression/reads.hpp"
#include "reference/plugin_file.hpp"

namespace schedcheck {
namespace {

/// No name or label can start with this, so whatever is compared with it was read from a blank.
constexpr const char* mark = "?";

Symbol markFor(const Path& path) {
  return mark + path[1].text() + path[2].text();
}

/// Gives the object labels and annotations of its own, so that reads of them can be told apart.
Object marked(const Object& object, const Vocabulary& vocabulary = {}) {
  Value manifest = object.manifest.with({"metadata", "labels", mark}, mark)
                       .with({"metadata", "annotations", mark}, mark);
  for (const auto& [path, values] : vocabulary) manifest = manifest.with(path, markFor(path));
  return Object(manifest);
}

class Surveyor {
 public:
  Surveyor(const World& world, const Setup& setup, const Object& pod, Survey& result)
      : world_(world), setup_(setup), pod_(pod), result_(result) {}

  /// The first round finds keys. The others put a marked value under each key of one role, and
  /// see what it is compared with. Nodes go first: pods on a node without the keys may go unread.
  void run(const search::Limits& limits) {
    for (Vocabulary* role :
         std::array<Vocabulary*, 5>{nullptr, &result_.ofNodes, &result_.ofPlacedPods,
                                    &result_.ofNamespaces, &result_.ofOwn[pod_.name]}) {
      if (!limits.isLate()) evaluate(role);
    }
  }

 private:
  Object markedIf(const Object& object, const Vocabulary& role, const Vocabulary* probed) const {
    return &role == probed ? marked(object, role) : marked(object);
  }

  std::vector<Object> objects(const Vocabulary* probed) const {
    const Object node = marked(blankObject({Kind::Node, {}, mark}), result_.ofNodes)
                            .with({"status", "allocatable", "pods"}, Value::count(1));
    std::vector<Object> all{node};
    for (const Object& object : world_.objects) {
      if (object.is(Kind::Namespace)) {
        all.push_back(markedIf(object, result_.ofNamespaces, probed));
      } else if (!object.isPending()) {
        all.push_back(object);
      } else if (object.name != pod_.name && awaitsScheduling(object, setup_)) {
        all.push_back(object.with({"spec", "nodeName"}, mark));
      }
    }
    const Object blank =
        markedIf(blankObject({Kind::Pod, pod_.name.space, mark}), result_.ofPlacedPods, probed);
    for (std::size_t i = 0, count = all.size(); i < count; ++i) {
      if (all[i].is(Kind::Node)) all.push_back(blank.with({"spec", "nodeName"}, all[i].name.name));
    }
    return all;
  }

  /// An opaque plugin may be a fork of any in-tree one, so those stand in for it.
  std::vector<PluginPtr> readers() const {
    const Profile& profile = *setup_.profileOf(pod_);
    std::vector<PluginPtr> plugins = profile.plugins;
    if (std::ranges::none_of(plugins, &Plugin::isOpaque)) return plugins;
    auto arguments =
        std::ranges::find(setup_.config.profiles, profile.name, &ProfileConfig::name)->arguments;
    for (const Document& file : inTreePluginFiles()) {
      const std::string& name = file["name"].text();
      plugins.push_back(loadInTreePlugin(name, arguments[name], setup_.release));
    }
    return plugins;
  }

  void evaluate(Vocabulary* probed) {
    const std::vector<Object> all = objects(probed);
    const Object pod = markedIf(pod_, result_.ofOwn[pod_.name], probed);
    const Cluster cluster = clusterOf(all);
    Reads reads;
    for (const PluginPtr& plugin : readers()) plugin->noteReads(pod, cluster, reads);

    noteKeys(pod, reads, result_.ofOwn[pod_.name]);
    for (const Object& object : all) {
      if (object.is(Kind::Node)) noteKeys(object, reads, result_.ofNodes);
      if (object.is(Kind::Pod)) noteKeys(object, reads, result_.ofPlacedPods);
      if (object.is(Kind::Namespace)) noteKeys(object, reads, result_.ofNamespaces);
    }
    result_.readsNodeConditions |= reads.read(all[0].status(), "conditions");
    result_.listedKinds.merge(reads.collections);
    std::ranges::copy_if(reads.names, std::inserter(result_.lookedUp, result_.lookedUp.end()),
                         [](const Name& name) { return !isMark(name.name); });
    noteValues(reads, mark, result_.nodeNames);
    if (probed == nullptr) return;
    for (auto& [path, values] : *probed) noteValues(reads, markFor(path), values);
  }

  static bool isMark(Symbol text) { return text.text().starts_with(mark); }

  static void noteKeys(const Object& object, Reads& reads, Vocabulary& vocabulary) {
    for (const Symbol field : {"labels", "annotations"}) {
      const Value& map = object.manifest["metadata"][field];
      if (map.isNull()) continue;
      std::set<Symbol> keys = reads.keys[map.identity()];
      if (reads.whole.contains(map.identity())) keys.insert(map.keys().begin(), map.keys().end());
      for (const Symbol key : keys) {
        if (!isMark(key) && !key.empty()) vocabulary[{"metadata", field, key}];
      }
    }
  }

  static void noteValues(Reads& reads, Symbol marker, std::set<Symbol>& values) {
    for (const Symbol other : reads.compared[marker]) {
      if (!isMark(other) && !other.text().starts_with('-')) values.insert(other);
    }
  }

  const World& world_;
  const Setup& setup_;
  const Object& pod_;
  Survey& result_;
};

}  // namespace

Survey survey(const World& world, const Setup& setup, const search::Limits& limits) {
  Survey result;
  for (const Object& object : world.objects) {
    if (awaitsScheduling(object, setup)) Surveyor(world, setup, object, result).run(limits);
  }
  return result;
}

}  // namespace schedcheck
