#include "model/api_server/change.hpp"

#include <algorithm>

#include "model/api/defaults.hpp"
#include "model/api/validation.hpp"
#include "model/api_server/rules.hpp"
#include "model/api_server/updates.hpp"
#include "model/data/json.hpp"

namespace schedcheck {
namespace {

using Verb = Change::Verb;

ChangeResult refuse(std::string cause) {
  return {std::nullopt, std::move(cause)};
}

/// Applies a list edit. Returns nullopt if the list lacks the item to remove, or already has the
/// item to add.
std::optional<Value> edited(const Value& manifest, const ListEdit& edit) {
  const auto old = manifest.at(edit.path).items();
  std::vector<Value> items(old.begin(), old.end());
  if (std::ranges::count(items, edit.add) > 0) return std::nullopt;
  if (!edit.remove.isNull()) {
    const auto at = std::ranges::find(items, edit.remove);
    if (at == items.end()) return std::nullopt;
    if (!edit.add.isNull()) {
      *at = edit.add;
      return manifest.with(edit.path, Value::list(std::move(items)));
    }
    items.erase(at);
  }
  const auto clashes = [&](const Value& item) {
    return item[edit.unique] == edit.add[edit.unique];
  };
  if (!edit.unique.empty() && std::ranges::any_of(items, clashes)) return std::nullopt;
  if (!edit.add.isNull()) items.push_back(edit.add);
  return manifest.with(edit.path, Value::list(std::move(items)));
}

ChangeResult patched(const Change& change, const Object& current) {
  const auto manifest =
      change.edit ? edited(current.manifest, *change.edit) : merged(current.manifest, change.body);
  if (!manifest) return refuse("the edit does not apply");
  if ((*manifest)["kind"] != current.manifest["kind"]) return refuse("a kind cannot change");
  Object after = withDefaults(Object(*manifest));
  if (const auto error = findFieldError(after)) return refuse(error->text());
  if (const auto cause = whyImmutable(current, after)) return refuse(*cause);
  if (const auto error = findNewFieldError(&current, after)) return refuse(error->text());
  if (!after.is(Kind::Pod) && mayTerminate(after.name.kind) && isBeingDeleted(after) &&
      !hasFinalizers(after))
    return {};
  return {std::move(after), ""};
}

/// Appends "path=value" or "remove path" to `leaves` for each leaf of a merge patch.
void listLeaves(const Value& patch, const std::string& path, std::vector<std::string>& leaves) {
  for (const auto& [key, item] : patch.entries()) {
    const std::string inner = path + key.text();
    if (item.isMap() && item.size() > 0) {
      listLeaves(item, inner + ".", leaves);
    } else {
      leaves.push_back(item.isNull() ? "remove " + inner : inner + "=" + compactJson(item));
    }
  }
}

/// Returns a name for the edited item, such as "containers[app]".
std::string itemName(const ListEdit& edit) {
  Symbol name;
  for (const char* field : {"type", "key", "name"}) {
    if (edit.remove.has(field)) name = edit.remove[field].symbol();
  }
  return edit.path.back().text() + "[" + name.text() + "]";
}

std::string createdDetail(const Object& object) {
  std::vector<std::string> parts;
  if (!object.node.empty()) parts.push_back("on " + object.node.text());
  // Every namespace has this label, so it is not worth showing.
  const Value labels = object.labels().with({"kubernetes.io/metadata.name"}, {});
  if (labels.size() > 0) parts.push_back("labels " + compactJson(labels));
  if (object.spec().has("taints")) {
    parts.push_back("taints " + compactJson(object.spec()["taints"]));
  }
  return parts.empty() ? "" : " " + join(parts);
}

Change parseCreate(const Document& manifest) {
  if (const auto kind = kindOf(manifest)) return Change::create(parseObject(manifest, *kind));
  const std::string& name = manifest["kind"].text();
  if (const auto kind = findKind(name)) {
    manifest["apiVersion"].fail("a " + name + " has apiVersion " + info(*kind).apiVersion);
  }
  manifest["kind"].fail(unknownNameMessage("kind", name, kindNames()));
}

Change parsePatch(const ObjectKey& target, const Document& merge) {
  const Type& type = *info(target.kind).type;
  const Value patch = typed(merge, type, target.text(), Reading::Patch);
  // A patch replaces lists whole, so an error in it is an error in any object that it is applied
  // to.
  if (const auto error = findFieldError(withoutEmpty(merged({}, patch), type), type)) {
    throw error->toInputError(merge, target.text());
  }
  return Change::patch(target, patch);
}

}  // namespace

Change Change::create(const Object& object) {
  return {Verb::Create, object.name, object.manifest, std::nullopt, {}};
}

Change Change::patch(const ObjectKey& target, Value merge) {
  return {Verb::Patch, target, std::move(merge), std::nullopt, {}};
}

Change Change::editList(const ObjectKey& target, ListEdit edit) {
  return {Verb::Patch, target, {}, std::move(edit), {}};
}

Change Change::terminate(const ObjectKey& target) {
  return {Verb::Terminate, target, {}, std::nullopt, {}};
}

Change Change::remove(const ObjectKey& target) {
  return {Verb::Delete, target, {}, std::nullopt, {}};
}

Change Change::between(const Object* before, const Object* after) {
  if (before == nullptr && after == nullptr) throw std::logic_error("a change of nothing");
  if (before == nullptr) return create(asSubmitted(*after));
  if (after == nullptr) return remove(before->name);
  if (mayTerminate(after->name.kind) && isBeingDeleted(*after) && !isBeingDeleted(*before))
    return terminate(before->name);
  return patch(before->name, mergePatch(before->manifest, after->manifest));
}

std::string Change::text() const {
  switch (verb) {
    case Verb::Create: return "create " + target.text() + createdDetail(Object(body));
    case Verb::Terminate: return "terminate " + target.text();
    case Verb::Delete: return "delete " + target.text();
    case Verb::Patch: break;
  }
  std::vector<std::string> parts;
  listLeaves(body, "", parts);
  if (edit && edit->remove.isMap() && edit->add.isMap()) {
    listLeaves(mergePatch(edit->remove, edit->add), itemName(*edit) + ".", parts);
  } else if (edit) {
    const std::string list = edit->path.back().text();
    if (!edit->remove.isNull()) parts.push_back("from " + list + " " + compactJson(edit->remove));
    if (!edit->add.isNull()) parts.push_back("to " + list + " " + compactJson(edit->add));
  }
  return "patch " + target.text() + ": " + join(parts);
}

std::optional<Object> terminated(const Object& object) {
  if (isBeingDeleted(object)) return object;
  if (object.node.empty() && !hasFinalizers(object)) return std::nullopt;
  return object.with({"metadata", "deletionTimestamp"}, "1970-01-01T00:00:00Z");
}

ChangeResult applyChange(const Change& change, const Object* current) {
  if (change.verb == Verb::Create) {
    if (current != nullptr) return refuse("it exists already");
    return {asCreated(Object(change.body)), ""};
  }
  if (current == nullptr) return refuse("there is no such object at this point");
  if (change.verb == Verb::Patch) return patched(change, *current);
  if (change.verb == Verb::Terminate) return {terminated(*current), ""};
  return {};
}

bool isChangeStep(const Document& step) {
  return step.has("create") || step.has("patch") || step.has("terminate") || step.has("delete");
}

void requireNonEmptyStep(const Document& step) {
  if (step.map().empty()) step.fail("a step is empty");
  for (const Document& entry : step.map()) {
    if (entry.isNull()) throw InputError(entry.keyPlace(), quote(entry.key) + " has no value");
  }
}

Change parseChange(const Document& step) {
  requireNonEmptyStep(step);
  Change change;
  if (step.has("create")) {
    step.allowKeys({"create"});
    change = parseCreate(step["create"]);
  } else if (step.has("patch")) {
    step.allowKeys({"patch", "merge"});
    const ObjectKey target = parseName(step["patch"]);
    change = parsePatch(target, step.required("merge"));
  } else if (step.has("terminate")) {
    step.allowKeys({"terminate"});
    change = Change::terminate(parseName(step["terminate"]));
    if (!mayTerminate(change.target.kind))
      step["terminate"].fail("only a pod, a volume or a claim can terminate");
  } else {
    step.allowKeys({"create", "patch", "terminate", "delete"});
    change = Change::remove(parseName(step.required("delete")));
    if (change.target.kind == Kind::Namespace) step.fail("deleting a namespace is not modelled");
  }
  change.place = step.place;
  return change;
}

Value toValue(const Change& change) {
  const Value target = change.target.text();
  switch (change.verb) {
    case Verb::Create: return Value::map({{"create", change.body}});
    case Verb::Patch: return Value::map({{"patch", target}, {"merge", change.body}});
    case Verb::Terminate: return Value::map({{"terminate", target}});
    case Verb::Delete: break;
  }
  return Value::map({{"delete", target}});
}

}  // namespace schedcheck
