// Updates from a read set. Each field that is read, and that may change, is given values on both
// sides of each comparison that it takes part in.
#include <algorithm>

#include "checker/changes/proposal.hpp"
#include "model/api/pod_requests.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

using Keep = Proposal::Keep;

bool leadsIntoList(const Path& pattern) {
  return std::ranges::count(pattern, Symbol(anyItem)) > 0;
}

/// Those that it is compared with, one that it is not, and none.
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

class UpdateProposer {
 public:
  UpdateProposer(const Stage& stage, const Object& object, Depth depth)
      : stage_(stage), object_(object), isTested_(depth == Depth::Everything) {}

  void addFields(const FieldUses& uses) {
    const Value requests = object_.is(Kind::Pod) ? podRequests(object_.manifest) : Value();
    const Value manifest = object_.manifest.with({requestsField}, requests);
    for (const auto& [pattern, use] : uses) {
      if (!use.isMutable) continue;
      for (const Path& path : instancesOf(pattern, manifest))
        addField(pattern, path, use, valueAt(manifest, path));
    }
  }

  void addEdit(const FieldEdit& edit, const FieldUses& uses) {
    add(edit, Keep::OnePerEffect);
    const auto adds = [](const auto& field) { return field.first.back() == newItem; };
    const auto item = std::ranges::find_if(edit.fields, adds);
    if (item != edit.fields.end()) addCompletions(edit, item->first, uses);
  }

  std::vector<Proposal> finish() {
    std::vector<Proposal> proposals;
    for (auto& [key, edits] : groups_) {
      const Keep keep = key.second;
      // A removal is the least telling way to an effect.
      std::ranges::stable_sort(edits, {}, [&](const FieldEdit& edit) {
        const Value& value = edit.fields.back().second;
        return std::pair(value.isNull(), keep == Keep::Thresholds ? value.number() : Number{});
      });
      Proposal& proposal = proposals.emplace_back(Proposal{{}, keep});
      for (const FieldEdit& edit : edits) {
        const Object after = edited(object_, edit);
        const auto isBlank = [](const auto& field) { return field.second == Value::map({}); };
        if (after.manifest != object_.manifest &&
            (isTested_ || !std::ranges::all_of(edit.fields, isBlank)))
          proposal.changes.push_back(updateBetween(object_, after));
      }
    }
    return proposals;
  }

 private:
  /// For an in-tree plugin, all amounts of one map and all items of one list compete with each
  /// other. A plugin that is tested gets its choice for each field.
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

  /// The flips of the comparisons bring the thresholds. A far value comes first, so that it is the
  /// one that is kept where no threshold is crossed.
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

  /// Each item goes, all go, and those that other objects have in this list come.
  void addItems(const Path& path, const Value& current) {
    for (std::size_t i = 0; i < current.size(); ++i)
      add({object_.name, {{extended(path, std::to_string(i)), {}}}}, Keep::All);
    if (current.size() > 1) add({object_.name, {{path, {}}}}, Keep::All);
    for (const Object& other : stage_.objects) {
      if (other.name.kind != object_.name.kind || (!isTested_ && other.is(Kind::Pod))) continue;
      for (const Value& item : valueAt(other.manifest, path).items())
        add({object_.name, {{extended(path, newItem), item}}}, Keep::OnePerEffect);
    }
  }

  /// A flip sets only those fields of a new item that its condition needs, which an API server may
  /// find too few. So the item is also proposed with its other fields set, all and one at a time.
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

  const Stage& stage_;
  const Object& object_;
  bool isTested_;
  std::map<std::pair<Path, Keep>, std::vector<FieldEdit>> groups_;
};

}  // namespace

std::vector<Proposal> proposeUpdates(const Stage& stage, const ReadSet& reads, Depth depth) {
  const bool podsMeet = stage.pendingPods().size() > 1;
  std::map<ObjectKey, std::vector<const FieldEdit*>> edits;
  for (const FieldEdit& edit : reads.edits) edits[edit.object].push_back(&edit);
  std::vector<Proposal> proposals;
  for (const Object& object : stage.objects) {
    if (stage.limits.isExpired()) break;
    const auto own = reads.ofPod.find(object.name);
    const bool isOwn = own != reads.ofPod.end();
    const bool isPending = awaitsScheduling(object, stage.setup);
    if (stage.fixed.contains(object.name) || object.finished || (object.isPending() && !isPending))
      continue;
    UpdateProposer proposer(stage, object, depth);
    if (isOwn) proposer.addFields(own->second);
    // To the other pending pods it is an assigned pod, once it is bound or nominated.
    if (isPending ? podsMeet : reads.reads(object.name) || object.is(Kind::Namespace))
      proposer.addFields(reads.of(object.name.kind));
    for (const FieldEdit* edit : edits[object.name])
      proposer.addEdit(*edit, isOwn ? own->second : reads.of(object.name.kind));
    std::ranges::move(proposer.finish(), std::back_inserter(proposals));
  }
  return proposals;
}

}  // namespace schedcheck
