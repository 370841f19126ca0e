#include "checker/slicing/referenced_objects.hpp"

#include <algorithm>

#include "checker/changes/readers.hpp"
#include "checker/workloads/pod_constraints.hpp"

namespace schedcheck {
namespace {

constexpr std::size_t mostChangingOfAKind = 3;

bool guards(const Object& budget, const Object& pod) {
  return !pod.node.empty() && pod.name.space == budget.name.space &&
         selects(budget.spec()["selector"], pod.labels());
}

}  // namespace

void addLookups(Slice& cut, const std::vector<const Object*>& others, const SchedulerSetup& setup,
                const search::Limits& limits) {
  const std::vector<Object> own = cut.objects;
  const Object& pod = own.back();
  std::set<Symbol> spaces;
  std::set<Symbol> nodes;
  for (const Object& object : own) {
    if (object.is(Kind::Node)) nodes.insert(object.name.name);
    spaces.insert(object.name.space);
  }
  const auto selected = std::ranges::find_if(others, [&](const Object* one) {
    return one->is(Kind::Namespace) && one->name.name != pod.name.space && looksInto(pod, *one);
  });
  if (selected != others.end()) spaces.insert((*selected)->name.name);
  World all;
  all.objects = own;
  for (const Object* object : others) {
    if (!object->is(Kind::Namespace) || spaces.contains(object->name.name))
      all.objects.push_back(*object);
  }
  const ReadSet reads = readsOf(setup, all.objects, limits);
  const auto matters = [&](const Object& object) {
    if (object.is(Kind::Namespace)) return spaces.contains(object.name.name);
    if (object.is(Kind::VolumeAttachment) && !nodes.contains(object.spec()["nodeName"].symbol()))
      return false;
    if (object.is(Kind::PodDisruptionBudget)) {
      return std::ranges::any_of(own, [&](const Object& other) {
        return other.priority < pod.priority && guards(object, other);
      });
    }
    // Nothing is known of what a plugin in another process reads.
    return reads.reads(object.name) || (setup.hasOutOfProcessPlugin && isCustom(object.name.kind));
  };
  std::vector<const Object*> kept;
  std::ranges::copy_if(others, std::back_inserter(kept),
                       [&](const Object* object) { return matters(*object); });
  std::ranges::stable_partition(kept, [&](const Object* object) {
    return (selected != others.end() && object == *selected) ||
           (object->is(Kind::Namespace) ? object->name.name : object->name.space) == pod.name.space;
  });
  std::map<Kind, std::size_t> counts;
  for (const Object* object : kept) {
    cut.objects.push_back(*object);
    if (++counts[object->name.kind] > mostChangingOfAKind) cut.fixed.insert(object->name);
  }
}

}  // namespace schedcheck
