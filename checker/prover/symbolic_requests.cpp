#include "checker/prover/symbolic_requests.hpp"

#include <algorithm>

namespace schedcheck::prover {
namespace {

/// The request for one resource, and whether the resource is named at all. Quantities are never
/// negative, so a resource that is not named can count as zero.
struct Request {
  Formula named;
  SymbolicNumber amount;
};

Request when(const Formula& condition, const Request& request) {
  return {condition & request.named, choose(condition, request.amount, {})};
}

Request operator+(const Request& left, const Request& right) {
  return {left.named | right.named, left.amount + right.amount};
}

Request maximum(const Request& left, const Request& right) {
  if (left.named.is(false) || right.named.is(false)) return left.named.is(false) ? right : left;
  return {left.named | right.named, larger(left.amount, right.amount)};
}

class RequestCalculator {
 public:
  RequestCalculator(ValueContext& values, const SymbolicPtr& pod) : values_(values), pod_(pod) {}

  /// Returns each resource that some part of the pod may name, and their key universe if they all
  /// come from one. A computation for a dummy resource visits every map and collects the keys.
  std::pair<std::vector<Item>, TypePtr> resources() {
    totalOf(SymbolicString());
    return {seen_, sharesUniverse_ ? universe_ : nullptr};
  }

  /// The total is the larger of what the running containers need and the peak during
  /// initialization. A pod-level request replaces it, and the overhead is added.
  Request totalOf(const SymbolicString& resource) {
    resource_ = resource;
    Request total;
    for (const Item& container : items({"spec", "containers"}))
      total =
          total + when(container.present, times(container.multiplicity, occupied(container.value)));
    Request sidecars;
    Request peak;
    for (const auto& [present, container, key, multiplicity] : items({"spec", "initContainers"})) {
      const Formula isSidecar = is(field(container, Symbol("restartPolicy")), "Always");
      peak = maximum(peak, when(present & !isSidecar, requested(container) + sidecars));
      sidecars = sidecars + when(present & isSidecar, times(multiplicity, occupied(container)));
    }
    total = maximum(total + sidecars, peak);

    StringTheory& strings = values_.strings;
    const Request podLevel = requested(field(pod_, Symbol("spec")));
    if (!podLevel.named.is(false)) {
      const Formula replaces =
          podLevel.named &
          (strings.equal(resource, Symbol("cpu")) | strings.equal(resource, Symbol("memory")) |
           strings.startsWith(resource, Symbol("hugepages-")));
      total = {total.named | replaces, choose(replaces, podLevel.amount, total.amount)};
    }
    return total + in(field(pod_, Path{"spec", "overhead"}));
  }

 private:
  std::vector<Item> items(const Path& path) const { return field(pod_, path)->items; }

  Request times(const Term& multiplicity, const Request& request) const {
    if (request.named.is(false)) return request;
    return {request.named, values_.multiplicities.times(multiplicity, request.amount)};
  }

  Formula is(const SymbolicPtr& value, Symbol literal) const {
    return values_.strings.equal(value->text, literal);
  }

  /// Looks up the current resource in the map, and records the keys of the map.
  Request in(const SymbolicPtr& map) {
    for (const Item& item : map->items) {
      const auto same = [&](const Item& other) { return other.key->text == item.key->text; };
      if (std::ranges::none_of(seen_, same)) seen_.push_back(item);
      sharesUniverse_ = sharesUniverse_ && map->type;
      universe_ = map->type;
    }
    const SymbolicPtr found = values_.lookUp(map, resource_);
    return {found->present, found->number};
  }

  Request requested(const SymbolicPtr& owner) {
    return in(field(owner, Path{"resources", "requests"}));
  }

  /// The first PodResizePending condition of the pod has the reason Infeasible.
  Formula isResizeInfeasible() const {
    Formula infeasible;
    Formula earlier;
    for (const auto& [present, condition, key, multiplicity] : items({"status", "conditions"})) {
      const Formula isResizePending =
          present & is(field(condition, Symbol("type")), "PodResizePending");
      infeasible |=
          isResizePending & !earlier & is(field(condition, Symbol("reason")), "Infeasible");
      earlier |= isResizePending;
    }
    return infeasible;
  }

  /// What the container occupies during an in-place resize: the maximum of the request in its spec
  /// and the amounts in its status. The spec is ignored if the resize is infeasible.
  Request occupied(const SymbolicPtr& container) {
    Request request = requested(container);
    for (const Symbol list : {"containerStatuses", "initContainerStatuses"}) {
      for (const auto& [present, status, key, multiplicity] : items({"status", list})) {
        const Formula applies =
            present & field(status, Symbol("resources"))->present &
            values_.equivalent(field(status, Symbol("name")), field(container, Symbol("name")));
        const Request stated = requested(status);
        const Request actual = maximum(stated, in(field(status, Symbol("allocatedResources"))));
        request = maximum(when(!(applies & isResizeInfeasible()), request), when(applies, actual));
      }
    }
    return request;
  }

  ValueContext& values_;
  const SymbolicPtr& pod_;
  SymbolicString resource_;
  std::vector<Item> seen_;
  TypePtr universe_;
  bool sharesUniverse_ = true;
};

}  // namespace

SymbolicPtr podRequests(ValueContext& values, const SymbolicPtr& pod) {
  RequestCalculator calculator(values, pod);
  const auto [resources, universe] = calculator.resources();
  std::vector<Item> items;
  for (const Item& entry : resources) {
    const SymbolicPtr& resource = entry.key;
    Request request = calculator.totalOf(resource->text);
    for (const Item& earlier : items) {
      if (!universe) request.named &= !values.strings.equal(earlier.key->text, resource->text);
    }
    items.push_back({request.named, ofNumber(request.amount), resource, entry.multiplicity});
  }
  return mapOf(std::move(items), universe);
}

}  // namespace schedcheck::prover
