#include "checker/prover/symbolic_requests.hpp"

#include <algorithm>
#include <functional>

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

Request either(const Formula& condition, const Request& first, const Request& second) {
  return {(condition & first.named) | ((!condition) & second.named),
          choose(condition, first.amount, second.amount)};
}

Formula hasItems(const SymbolicPtr& map) {
  Formula any;
  for (const Item& item : map->items) any |= item.present;
  return any;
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

  /// This follows podRequests step by step.
  Request totalOf(const SymbolicString& resource) {
    resource_ = resource;
    Request total = values_.requestSum == RequestSum::Largest ? largestSum() : sumOfLargest();
    const SymbolicPtr spec = field(pod_, Symbol("spec"));
    const Request ofPod = requested(spec);
    const Request largest = largestOf(spec, field(pod_, Symbol("status")));
    Formula isSet;
    for (const Item& item : field(spec, Path{"resources", "requests"})->items)
      isSet |= item.present & isPodLevel(item.key->text);
    const Formula named = values_.requestSum == RequestSum::Largest ? largest.named : ofPod.named;
    if (!isSet.is(false) && !named.is(false)) {
      const Formula replaces = isSet & named & isPodLevel(resource);
      total = {total.named | replaces, choose(replaces, largest.amount, total.amount)};
    }
    return total + in(field(pod_, Path{"spec", "overhead"}));
  }

 private:
  using RequestOf = std::function<Request(const SymbolicPtr& container, bool ends)>;

  Formula isPodLevel(const SymbolicString& resource) const {
    StringTheory& strings = values_.strings;
    return strings.equal(resource, Symbol("cpu")) | strings.equal(resource, Symbol("memory")) |
           strings.startsWith(resource, Symbol("hugepages-"));
  }

  Request aggregate(const RequestOf& requestOf) {
    Request total;
    for (const Item& container : items({"spec", "containers"}))
      total = total + when(container.present,
                           times(container.multiplicity, requestOf(container.value, false)));
    Request sidecars;
    Request peak;
    for (const auto& [present, container, key, multiplicity] : items({"spec", "initContainers"})) {
      const Formula isSidecar = is(field(container, Symbol("restartPolicy")), "Always");
      peak = maximum(peak, when(present & !isSidecar, requestOf(container, true) + sidecars));
      sidecars =
          sidecars + when(present & isSidecar, times(multiplicity, requestOf(container, false)));
    }
    return maximum(total + sidecars, peak);
  }

  Request sumOfLargest() {
    return aggregate([&](const SymbolicPtr& container, bool ends) {
      if (ends) return requested(container);
      return fromStatusOf(container, requested(container),
                          [&](const SymbolicPtr& status) { return largestOf(container, status); });
    });
  }

  Request largestSum() {
    const auto wanted = [&](const SymbolicPtr& container, bool /*ends*/) {
      return when(!isResizeInfeasible(), requested(container));
    };
    const auto stated = [&](const SymbolicPtr& container, const Path& path,
                            const Request& otherwise) {
      return fromStatusOf(container, otherwise, [&](const SymbolicPtr& status) {
        return either(hasItems(field(status, path)), in(field(status, path)), otherwise);
      });
    };
    const auto allocated = [&](const SymbolicPtr& container, bool ends) {
      return stated(container, {"allocatedResources"}, wanted(container, ends));
    };
    const auto inEffect = [&](const SymbolicPtr& container, bool ends) {
      return stated(container, {"resources", "requests"}, allocated(container, ends));
    };
    const SymbolicPtr allocatedToPod = field(pod_, Path{"status", "allocatedResources"});
    const SymbolicPtr inEffectForPod = field(pod_, Path{"status", "resources", "requests"});
    const bool hasStatuses = !items({"status", "containerStatuses"}).empty() ||
                             !items({"status", "initContainerStatuses"}).empty();
    return maximum(
        aggregate(wanted),
        either(hasItems(allocatedToPod) & hasItems(inEffectForPod),
               maximum(in(allocatedToPod), in(inEffectForPod)),
               hasStatuses ? maximum(aggregate(allocated), aggregate(inEffect)) : Request()));
  }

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

  /// The largest of the three requests of a container or a pod.
  Request largestOf(const SymbolicPtr& spec, const SymbolicPtr& status) {
    const Formula applies = field(status, Symbol("resources"))->present;
    const Request actual =
        maximum(requested(status), in(field(status, Symbol("allocatedResources"))));
    return maximum(when(!(applies & isResizeInfeasible()), requested(spec)), when(applies, actual));
  }

  /// What `read` makes of the first status that has the container's name.
  Request fromStatusOf(const SymbolicPtr& container, Request otherwise,
                       const std::function<Request(const SymbolicPtr&)>& read) {
    for (const Symbol list : {"initContainerStatuses", "containerStatuses"}) {
      std::vector<Item> statuses = items({"status", list});
      std::ranges::reverse(statuses);
      for (const Item& status : statuses) {
        const Formula isIts =
            status.present & values_.equivalent(field(status.value, Symbol("name")),
                                                field(container, Symbol("name")));
        otherwise = either(isIts, read(status.value), otherwise);
      }
    }
    return otherwise;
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
