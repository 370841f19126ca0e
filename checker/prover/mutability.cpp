#include "checker/prover/mutability.hpp"

#include <algorithm>

#include "model/api/defaults.hpp"
#include "model/api/validation.hpp"
#include "model/api_server/field_edit.hpp"
#include "model/api_server/rules.hpp"
#include "model/expression/evaluator.hpp"
#include "reference/releases/api_server.hpp"

namespace schedcheck {
namespace {

using prover::ApiInvariants;

bool isTrue(const Expr& expr, std::span<const Value> parameters) {
  static const Snapshot none;
  return Evaluator(ApiInvariants::get().module(), {}, {}, none)(expr, parameters).truth();
}

/// True if `after` satisfies every invariant that `before` satisfies. An input may omit fields that
/// the scheduler does not need, such as the containers of a pod, and that must not rule out all
/// updates of the object.
bool keepsRules(const Value& before, const Value& after, const Type& type, bool isBuiltIn) {
  if (after.isNull() || after == before) return true;
  if (type.shape == Type::Shape::List) {
    return std::ranges::all_of(after.items(), [&](const Value& item) {
      return std::ranges::count(before.items(), item) > 0 ||
             keepsRules(before.size() == after.size()
                            ? before.items()[static_cast<std::size_t>(&item - after.items().data())]
                            : Value(),
                        item, *type.element, isBuiltIn);
    });
  }

  for (const prover::ApiRule& rule : ApiInvariants::get().rulesFor(type)) {
    if (rule.isEnforced(isBuiltIn) && !isTrue(rule.holds, {&after, 1}) &&
        (before.isNull() || isTrue(rule.holds, {&before, 1})))
      return false;
  }
  return std::ranges::all_of(type.fields, [&](const auto& field) {
    return keepsRules(before[field.first], after[field.first], *field.second, isBuiltIn);
  });
}

}  // namespace

std::vector<prover::AllowedUpdate> updatesFor(Kind kind, bool isPending) {
  std::vector<prover::AllowedUpdate> updates = ApiInvariants::get().updatesOf(info(kind));
  std::erase_if(updates, [&](const prover::AllowedUpdate& update) {
    // A pod's selectors can change only while it is gated, and so before any Filter has seen it.
    return update.needs == "gate" || update.paths[0] == "status.nominatedNodeName" ||
           (isPending && update.paths[0] == "status.containerStatuses");
  });
  return updates;
}

bool mayChange(Kind kind, const Path& path, bool isPending) {
  if (path.empty()) return false;
  if (path[0] == requestsField) return path.back() == "cpu" || path.back() == "memory";
  if (kind == Kind::Namespace && path.back() == "kubernetes.io/metadata.name") return false;
  std::string dotted;
  for (const Symbol step : path) {
    if (step != anyItem && step != newItem && !parseInteger(step.text()))
      dotted += step.text() + ".";
  }
  return std::ranges::any_of(updatesFor(kind, isPending), [&](const prover::AllowedUpdate& update) {
    return std::ranges::any_of(
        update.paths, [&](const std::string& part) { return dotted.starts_with(part + "."); });
  });
}

std::optional<Object> admitted(const Release& release, const Change& change,
                               const Object* current) {
  std::optional<Object> after = applyChange(release, change, current).after;
  const Value before = current == nullptr ? Value() : current->manifest;
  if (!after || after->manifest == before) return std::nullopt;
  if (current == nullptr &&
      (findFieldError(*after) || findNewFieldError(nullptr, asSubmitted(*after))))
    return std::nullopt;
  const Kind kind = after->name.kind;
  if (change.verb == Change::Verb::Terminate) return after;
  // A new pod may be a copy of a pod in the input, which need not have containers. So it is
  // compared with a pod whose spec is empty.
  const Value emptyPod = after->is(Kind::Pod) ? Value::map({{"spec", Value::map({})}}) : Value();
  if (!keepsRules(current == nullptr ? emptyPod : before, after->manifest, *info(kind).type,
                  !isCustom(kind)))
    return std::nullopt;
  if (current == nullptr || kind != Kind::Pod) return after;
  const auto allows = [&](const prover::AllowedUpdate& update) {
    return update.constraint == nullptr ||
           isTrue(*update.constraint, std::array{before, after->manifest});
  };
  return std::ranges::all_of(ApiInvariants::get().updatesOf(info(kind)), allows) ? after
                                                                                 : std::nullopt;
}

}  // namespace schedcheck
