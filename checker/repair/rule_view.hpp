// A plugin's rules as a hint sees them. This is a partial evaluation for one kind of change: what
// depends only on the pod, the arguments and the changed object becomes text that a hint can
// evaluate, and the rest of the cluster becomes an unknown that the change leaves as it is.
//
// A hint could look up other objects in their listers, but those may be ahead of its event. Two
// hints could then each take the other's change for the one that helped, so no lister is used.
#pragma once

#include <memory>

#include "checker/repair/phrase.hpp"
#include "reference/plugins/compiled_plugin.hpp"

namespace schedcheck::repair {

/// The changes that need different hints. OwnUpdate is an update of the rejected pod itself.
enum class ChangeVerb : std::uint8_t { Add, Delete, Update, OwnUpdate };
enum class Side : std::uint8_t { Before, After };

struct Term;
using TermPtr = std::shared_ptr<const Term>;

/// Stands for some of the items of a list: one for each value of the variables for which `present`
/// is true.
struct Items {
  std::vector<std::pair<Variable, Phrase>> variables;
  TermPtr present;
  TermPtr value;
  /// If set, these are all the items on this side, and other Items have those of the other side.
  std::optional<Side> side = {};
};

struct Term {
  enum class Form : std::uint8_t {
    /// A hint can evaluate it, on both sides of the change.
    Seen,
    /// A hint cannot, but the change does not alter it.
    Hidden,
    /// An operator whose operands are not all Seen. Op::Call stands for any function of them.
    Applied,
    /// A list of `items` or, with Op::Exists, whether some of their values is true.
    List,
    /// A lookup by name finds either the changed object or another. The operands are that
    /// condition,
    /// and the value in each case. An operator is applied to each case apart.
    Cases,
  };

  Form form{};
  Op op = Op::Call;
  std::array<Phrase, 2> text = {};
  std::vector<TermPtr> operands = {};
  std::vector<Items> items = {};
  /// Equal for terms that have the same value.
  std::uint64_t identity = 0;
  bool varies = false;
  /// It is the result of a function that has been inlined, and some argument of that is not Seen.
  bool isOfUnseenArgument = false;
  bool isCondition = false;
  bool isNonNegative = false;
  /// If it is one of a few special objects or a field of one, the path, such as "changed.spec".
  std::string path = {};
  /// For a Seen term that varies: the innermost values by whose change it does.
  std::set<std::string> causes = {};

  const Phrase& on(Side side) const { return text.at(side == Side::Before ? 0 : 1); }
  bool isSeen() const { return form == Form::Seen; }
};

/// Builds the term for an operator. `name` is that of a field or a built-in function.
TermPtr termFor(Op op, const std::vector<TermPtr>& operands, Symbol name = {});

struct RuleView {
  /// Whether the plugin keeps the pod off the changed node, or null if the change is to no node.
  TermPtr rejectsChangedNode;
  TermPtr rejectsOtherNode;
  /// The mutable fields that the rules read of the changed object, as before and after.
  std::vector<std::array<Phrase, 2>> fieldsRead;
};

/// Returns nothing if the rules are too large for this.
std::optional<RuleView> viewOfRules(const CompiledPlugin& plugin, Kind kind, ChangeVerb verb);

}  // namespace schedcheck::repair
