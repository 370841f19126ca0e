#include "checker/prover/symbolic_requests.hpp"

#include <algorithm>

namespace schedcheck::prover {
namespace {

/// How much of one resource, and whether it is named at all. No quantity is negative, so one that
/// is not named can count as zero.
struct Share {
  Formula named;
  Amount amount;
};

Share when(const Formula& condition, const Share& share) {
  return {condition & share.named, choose(condition, share.amount, {})};
}

Share operator+(const Share& left, const Share& right) {
  return {left.named | right.named, left.amount + right.amount};
}

Share most(const Share& left, const Share& right) {
  if (left.named.is(false) || right.named.is(false)) return left.named.is(false) ? right : left;
  return {left.named | right.named, larger(left.amount, right.amount)};
}

class Tally {
 public:
  Tally(Values& values, const Sym& pod) : values_(values), pod_(pod) {}

  /// Each resource that some part of the pod may name, and the pool that they are from.
  std::pair<std::vector<Item>, TypePtr> resources() {
    of(Text());
    return {seen_, pooled_ ? pool_ : nullptr};
  }

  Share of(const Text& resource) {
    resource_ = resource;
    Share total;
    for (const Item& container : items({"spec", "containers"}))
      total = total + when(container.present, times(container.multiplicity, held(container.value)));
    Share sidecars;
    Share peak;
    for (const auto& [present, container, key, multiplicity] : items({"spec", "initContainers"})) {
      const Formula runsOn = is(field(container, Symbol("restartPolicy")), "Always");
      peak = most(peak, when(present & !runsOn, requested(container) + sidecars));
      sidecars = sidecars + when(present & runsOn, times(multiplicity, held(container)));
    }
    total = most(total + sidecars, peak);

    Strings& strings = values_.strings;
    const Share own = requested(field(pod_, Symbol("spec")));
    if (!own.named.is(false)) {
      const Formula replaces = own.named & (strings.equal(resource, Symbol("cpu")) |
                                            strings.equal(resource, Symbol("memory")) |
                                            strings.startsWith(resource, Symbol("hugepages-")));
      total = {total.named | replaces, choose(replaces, own.amount, total.amount)};
    }
    return total + in(field(pod_, Path{"spec", "overhead"}));
  }

 private:
  std::vector<Item> items(const Path& path) const { return field(pod_, path)->items; }

  Share times(const Term& multiplicity, const Share& share) const {
    if (share.named.is(false)) return share;
    return {share.named, values_.multiplicities.times(multiplicity, share.amount)};
  }

  Formula is(const Sym& value, Symbol literal) const {
    return values_.strings.equal(value->text, literal);
  }

  Share in(const Sym& map) {
    for (const Item& item : map->items) {
      const auto same = [&](const Item& other) { return other.key->text == item.key->text; };
      if (std::ranges::none_of(seen_, same)) seen_.push_back(item);
      pooled_ = pooled_ && map->type;
      pool_ = map->type;
    }
    const Sym found = values_.lookUp(map, resource_);
    return {found->present, found->amount};
  }

  Share requested(const Sym& owner) { return in(field(owner, Path{"resources", "requests"})); }

  Formula isInfeasible() const {
    Formula infeasible;
    Formula earlier;
    for (const auto& [present, condition, key, multiplicity] : items({"status", "conditions"})) {
      const Formula isIt = present & is(field(condition, Symbol("type")), "PodResizePending");
      infeasible |= isIt & !earlier & is(field(condition, Symbol("reason")), "Infeasible");
      earlier |= isIt;
    }
    return infeasible;
  }

  Share held(const Sym& container) {
    Share share = requested(container);
    for (const Symbol list : {"containerStatuses", "initContainerStatuses"}) {
      for (const auto& [present, status, key, multiplicity] : items({"status", list})) {
        const Formula applies =
            present & field(status, Symbol("resources"))->present &
            values_.alike(field(status, Symbol("name")), field(container, Symbol("name")));
        const Share stated = requested(status);
        const Share had = most(stated, in(field(status, Symbol("allocatedResources"))));
        share = most(when(!(applies & isInfeasible()), share), when(applies, had));
      }
    }
    return share;
  }

  Values& values_;
  const Sym& pod_;
  Text resource_;
  std::vector<Item> seen_;
  TypePtr pool_;
  bool pooled_ = true;
};

}  // namespace

Sym podRequests(Values& values, const Sym& pod) {
  Tally tally(values, pod);
  const auto [resources, pool] = tally.resources();
  std::vector<Item> items;
  for (const Item& entry : resources) {
    const Sym& resource = entry.key;
    Share share = tally.of(resource->text);
    for (const Item& earlier : items) {
      if (!pool) share.named &= !values.strings.equal(earlier.key->text, resource->text);
    }
    items.push_back({share.named, ofAmount(share.amount), resource, entry.multiplicity});
  }
  return mapOf(std::move(items), pool);
}

}  // namespace schedcheck::prover
