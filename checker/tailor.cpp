#include "checker/tailor.hpp"

#include <algorithm>

namespace schedcheck {
namespace {

/// How many sets of labels are tried.
constexpr std::size_t mostLabelSets = 4096;

}  // namespace

std::ptrdiff_t Tailor::approval(const Object& node) const {
  if (limits.isLate()) return 0;
  std::vector<const Object*> all{&node};
  for (const Object& object : objects) all.push_back(&object);
  const Cluster cluster(all);
  const Profile& profile = *setup.profileOf(pod);
  return std::ranges::count_if(profile.at(Point::Filter), [&](PluginId id) {
    return profile.plugins[id]->judge(pod, cluster)->answer(Point::Filter, node.manifest).ok();
  });
}

Object Tailor::bestLabelled(const Object& bare, const Vocabulary& vocabulary) const {
  const std::ptrdiff_t unanimous = std::ssize(setup.profileOf(pod)->at(Point::Filter));
  Object best = bare;
  std::ptrdiff_t most = approval(bare);
  for (std::size_t index = 0; index < mostLabelSets && most < unanimous; ++index) {
    Object node = bare;
    std::size_t rest = index;
    for (const auto& [path, known] : vocabulary) {
      std::vector<Value> values(known.begin(), known.end());
      values.insert(values.end(), {bare.name.name, Value()});
      node = node.with(path, values[rest % values.size()]);
      rest /= values.size();
    }
    if (rest > 0) break;
    if (const std::ptrdiff_t count = approval(node); count > most) {
      most = count;
      best = node;
    }
  }
  for (const auto& [path, known] : vocabulary) {
    const Object plainer = best.with(path, bare.manifest.at(path));
    if (approval(plainer) >= most) best = plainer;
  }
  return best;
}

}  // namespace schedcheck
