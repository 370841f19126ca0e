// Proposes updates from what a plugin reads. Each mutable field that it reads is given values on
// both sides of each comparison that the field takes part in.
#include <algorithm>

#include "checker/changes/candidates.hpp"
#include "model/api/pod_requests.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

using Keep = CandidateGroup::Keep;

bool leadsIntoList(const Path& pattern) {
  return std::ranges::count(pattern, Symbol(anyItem)) > 0;
}

/// Returns the values to try in a string field: each one that the field is compared with, one that
/// differs from all of those and from the current value, and null, which removes the field.
std::vector<Value> textsFor(const FieldUse& use, const Path& path, const Value& current) {
  std::vector<Value> values = use.comparedWith;
  const auto isNew = [&](const Value& text) {
    return text != current && std::ranges::count(values, text) == 0;
  };
  Value other = presentValue(*use.type, path.back());
  for (const std::string& text : use.type->allowed) {
    if (!isNew(other)) other = text;
  }
  while (use.type->allowed.empty() && other.text().starts_with(otherText) && !isNew(other))
    other = other.text() + "x";
  values.insert(values.end(), {other, Value()});
  // To the scheduler, a pod that finishes is one that is deleted.
  if (use.type == info(Kind::Pod).type->field("status")->field("phase"))
    std::erase_if(values, [](const Value& one) { return one == "Succeeded" || one == "Failed"; });
  return values;
}

/// Collects the candidate edits to one object, in groups.
class UpdateProposer {
 public:
  UpdateProposer(const ChangeContext& context, const Object& object, Depth depth)
      : context_(context), object_(object), isTested_(depth == Depth::Everything) {}

  /// Adds values for each mutable field of the object that matches one of the patterns.
  void addFields(const FieldUses& uses) {
    const Value requests = object_.is(Kind::Pod) ? podRequests(object_.manifest) : Value();
    const Value manifest = object_.manifest.with({requestsField}, requests);
    for (const auto& [pattern, use] : uses) {
      if (!use.isMutable) continue;
      for (const Path& path : instancesOf(pattern, manifest))
        addField(pattern, path, use, valueAt(manifest, path));
    }
  }

  /// Adds an edit that the tracer found. If it appends a list item, fuller forms of the item are
  /// added too.
  void addEdit(const FieldEdit& edit, const FieldUses& uses) {
    add(edit, Keep::OnePerEffect);
    const auto adds = [](const auto& field) { return field.first.back() == newItem; };
    const auto item = std::ranges::find_if(edit.fields, adds);
    if (item != edit.fields.end()) addCompletions(edit, item->first, uses);
  }

  std::vector<CandidateGroup> finish() {
    std::vector<CandidateGroup> groups;
    for (auto& [key, edits] : groups_) {
      const Keep keep = key.second;
      // Selection keeps the first change with each effect. Removals go last, because a change that
      // sets a value makes a clearer counterexample.
      std::ranges::stable_sort(edits, {}, [&](const FieldEdit& edit) {
        const Value& value = edit.fields.back().second;
        return std::pair(value.isNull(), keep == Keep::Thresholds ? value.number() : Number{});
      });
      CandidateGroup& group = groups.emplace_back(CandidateGroup{{}, keep});
      for (const FieldEdit& edit : edits) {
        const Object after = edited(object_, edit);
        const auto isBlank = [](const auto& field) { return field.second == Value::map({}); };
        if (after.manifest != object_.manifest &&
            (isTested_ || !std::ranges::all_of(edit.fields, isBlank)))
          group.changes.push_back(updateBetween(object_, after));
      }
    }
    return groups;
  }

 private:
  /// Puts the edit in its group. For an in-tree plugin, all amounts of one map compete with each
  /// other, and so do all items of one list. A plugin under test gets a group for each field.
  void add(const FieldEdit& edit, Keep keep) {
    Path group = edit.fields.back().first;
    const bool isOneAmount =
        edit.fields.size() == 1 && edit.fields[0].second.shape() == Value::Shape::Number;
    if (isTested_ && isOneAmount) keep = Keep::Thresholds;
    if (const auto item = std::ranges::find(group, Symbol(newItem)); item != group.end())
      group.erase(item + 1, group.end());
    if (!isTested_)
      group.resize(std::min<std::size_t>(group.size(), group[0] == requestsField ? 1 : 2));
    appendUnique(groups_[{group, keep}], edit);
  }

  void addField(const Path& pattern, const Path& path, const FieldUse& use, const Value& current) {
    const Type& type = *use.type;
    const Keep keep = leadsIntoList(pattern) ? Keep::OnePerEffect : Keep::All;
    const auto set = [&](const Value& value, Keep how) {
      add({object_.name, {{path, value}}}, how);
    };
    if (type.shape == Type::Shape::String) {
      for (const Value& value : textsFor(use, path, current)) set(value, keep);
    } else if (type.shape == Type::Shape::Bool) {
      set(current.truth() ? Value() : Value(true), keep);
    } else if (type.isNumber()) {
      addAmounts(path, use, current);
    } else if (use.isWhole) {
      for (const Value& value : use.comparedWith) set(value, Keep::OnePerEffect);
      if (type.shape == Type::Shape::List) addItems(path, current);
      if (isTested_ && type.shape == Type::Shape::Map)
        set(merged(current, presentValue(type)), Keep::OnePerEffect);
      if (isTested_) set(current.isNull() ? presentValue(type) : Value(), Keep::OnePerEffect);
    }
  }

  /// Adds values for a numeric field. The values near a threshold come from the flips, through
  /// addEdit. This adds a distant value first, so that it is the one kept where no threshold is
  /// crossed.
  void addAmounts(const Path& path, const FieldUse& use, const Value& current) {
    const Number far = path[0] == requestsField ? Number{}
                                                : std::max(current.number() + current.number(),
                                                           Number::of(isTested_ ? 1 : 0));
    std::vector<Value> values{use.type->shape == Type::Shape::Quantity ? Value::quantity(far)
                                                                       : far};
    values.insert(values.end(), use.comparedWith.begin(), use.comparedWith.end());
    if (isTested_) values.emplace_back();
    for (const Value& value : values) add({object_.name, {{path, value}}}, Keep::OnePerEffect);
  }

  /// Adds edits to a list: removing each item, removing all items, and appending each item that
  /// another object of the same kind has in this list.
  void addItems(const Path& path, const Value& current) {
    for (std::size_t i = 0; i < current.size(); ++i)
      add({object_.name, {{extended(path, std::to_string(i)), {}}}}, Keep::All);
    if (current.size() > 1) add({object_.name, {{path, {}}}}, Keep::All);
    for (const Object& other : context_.objects) {
      if (other.name.kind != object_.name.kind || (!isTested_ && other.is(Kind::Pod))) continue;
      for (const Value& item : valueAt(other.manifest, path).items())
        add({object_.name, {{extended(path, newItem), item}}}, Keep::OnePerEffect);
    }
  }

  /// A flip sets only those fields of a new list item that its condition needs, and an API server
  /// may refuse such an item. So this also proposes the item with its commonly required fields set,
  /// and with each other field set to each value that the field is compared with.
  void addCompletions(const FieldEdit& edit, const Path& item, const FieldUses& uses) {
    Path pattern = item;
    for (Symbol& step : pattern) {
      if (step == newItem || parseInteger(step.text())) step = anyItem;
    }
    const auto use = uses.find(pattern);
    if (use == uses.end()) return;
    FieldEdit complete = edit;
    for (const auto& [name, type] : use->second.type->fields) {
      const Path path = extended(item, name);
      const auto read = uses.find(extended(pattern, name));
      const bool isNeeded = name == "key" || name == "effect" || name == "name" || name == "type";
      if (std::ranges::count(edit.fields, path, &std::pair<Path, Value>::first) > 0) continue;
      if (isNeeded) complete.fields.emplace_back(path, presentValue(*type));
      for (const Value& value :
           read == uses.end() ? std::vector<Value>() : read->second.comparedWith) {
        FieldEdit one = edit;
        one.fields.emplace_back(path, value);
        add(one, Keep::OnePerEffect);
      }
    }
    add(complete, Keep::OnePerEffect);
  }

  const ChangeContext& context_;
  const Object& object_;
  bool isTested_;
  /// The edits, by the path that they compete for and by the way of selecting among them.
  std::map<std::pair<Path, Keep>, std::vector<FieldEdit>> groups_;
};

}  // namespace

std::vector<CandidateGroup> proposeUpdates(const ChangeContext& context, const PluginReads& reads,
                                           Depth depth) {
  const bool hasSeveralPendingPods = context.pendingPods().size() > 1;
  std::map<ObjectKey, std::vector<const FieldEdit*>> edits;
  for (const FieldEdit& edit : reads.edits) edits[edit.object].push_back(&edit);
  std::vector<CandidateGroup> groups;
  for (const Object& object : context.objects) {
    if (context.limits.isExpired()) break;
    const auto own = reads.ofPod.find(object.name);
    const bool isOwn = own != reads.ofPod.end();
    const bool isPending = awaitsScheduling(object, context.setup);
    if (context.frozen.contains(object.name) || object.finished ||
        (object.isPending() && !isPending))
      continue;
    UpdateProposer proposer(context, object, depth);
    if (isOwn) proposer.addFields(own->second);
    // Once a pending pod is bound or nominated, the plugin reads it like an assigned pod when it
    // runs for the other pending pods.
    if (isPending ? hasSeveralPendingPods : reads.reads(object.name) || object.is(Kind::Namespace))
      proposer.addFields(reads.of(object.name.kind));
    for (const FieldEdit* edit : edits[object.name])
      proposer.addEdit(*edit, isOwn ? own->second : reads.of(object.name.kind));
    std::ranges::move(proposer.finish(), std::back_inserter(groups));
  }
  return groups;
}

}  // namespace schedcheck
