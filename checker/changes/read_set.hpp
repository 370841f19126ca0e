// What a plugin reads when it judges a pod: the fields, the values that it compares them with, and
// the edits that would make one of its conditions come out the other way. It comes from the text of
// the plugin's rules and hints, and never from its registrations.
#pragma once

#include <map>
#include <set>

#include "checker/search/limits.hpp"
#include "model/api/snapshot.hpp"
#include "model/api_server/field_edit.hpp"
#include "reference/plugins/plugin.hpp"

namespace schedcheck {

struct FieldUse {
  TypePtr type;
  std::vector<Value> comparedWith;
  /// It is a list, a map or a struct, and is itself gone through, compared or tested for presence.
  bool isWhole = false;
  /// An API server lets it change.
  bool isMutable = false;
};

/// By pattern.
using FieldUses = std::map<Path, FieldUse>;

struct ReadSet {
  /// By pending pod, what is read of it while it is judged.
  std::map<ObjectKey, FieldUses> ofPod;
  /// By kind, what is read of any other object.
  std::map<Kind, FieldUses> ofKind;
  /// Edits that no single string amounts to: amounts, new items, new objects, and several fields.
  std::vector<FieldEdit> edits;
  std::set<Kind> listedKinds;
  std::set<ObjectKey> lookedUp;

  bool reads(const ObjectKey& name) const {
    return listedKinds.contains(name.kind) || lookedUp.contains(name);
  }
  const FieldUses& of(Kind kind) const;
  /// Adds the kinds, the names and the fields of other objects that another plugin reads.
  void addObjectsOf(const ReadSet& other);
};

enum class Depth : std::uint8_t {
  /// The rules. A new pod gets only metadata, so that it brings no constraint that the input lacks.
  Rules,
  /// The hints too, and any field of a new object. This is for the plugins that are being tested.
  Everything,
};

/// Adds what the plugin reads. Of a plugin that has no text, it adds the kinds that it lists.
/// Past the deadline it leaves the rest out.
void addReads(const Plugin& plugin, const Object& pod, const Snapshot& cluster, Depth depth,
              ReadSet& reads, const search::Limits& limits = {});

/// Edits to the node, one of the cluster's, after which a rule that rejects the pod there may not.
std::vector<FieldEdit> repairsOf(const Plugin& plugin, const Object& pod, const Snapshot& cluster,
                                 const ObjectKey& node, const search::Limits& limits);

/// The names that a node's name is compared with.
std::set<Symbol> namesComparedIn(const ReadSet& reads);

/// The values of the fields that are read. Two objects that agree in them look the same to the
/// plugin.
Value readPart(const Object& object, const FieldUses& uses);

}  // namespace schedcheck
