#include "checker/repair/go_source.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/finder.hpp>
#include <boost/algorithm/string/iter_find.hpp>
#include <boost/algorithm/string/replace.hpp>
#include <cctype>

#include "checker/repair/go_expressions.hpp"
#include "model/data/json.hpp"
#include "support/algorithm.hpp"

namespace schedcheck::repair {
namespace {

/// The names in the code that stand before a dot or a bracket, and not after a dot or in a string.
std::set<std::string> namesUsedIn(const std::string& code) {
  std::set<std::string> names;
  std::string word;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (std::isalnum(static_cast<unsigned char>(code[i])) != 0 || code[i] == '_') {
      word += code[i];
      continue;
    }
    const bool isMember = i > word.size() && code[i - word.size() - 1] == '.';
    if (!isMember) names.insert(word + (code[i] == '.' ? "." : ""));
    word.clear();
    if (code.compare(i, 2, "//") == 0) i = code.find('\n', i);
    if (code[i] != '"') continue;
    for (++i; code[i] != '"'; ++i) i += code[i] == '\\' ? 1U : 0U;
  }
  return names;
}

/// The helper functions that the code calls, directly or not.
std::string helpersFor(const std::string& code) {
  std::vector<std::string> helpers;
  const std::string all(embeddedText("checker/repair/go_helpers.txt"));
  boost::iter_split(helpers, all, boost::first_finder("\n\n"));
  std::string text;
  // A helper calls only those after it.
  for (const std::string& helper : helpers) {
    const std::size_t start = helper.find("func ") + 5;
    const std::string name = helper.substr(start, helper.find_first_of("[(", start) - start);
    if (namesUsedIn(code + text).contains(name))
      text += "\n" + helper + (helper.ends_with('\n') ? "" : "\n");
  }
  return text;
}

std::string importsFor(const std::string& code) {
  const std::set<std::string> used = namesUsedIn(code);
  std::string text;
  bool isStandard = true;
  const Document table = embeddedDocument("checker/repair/go_imports.yaml");
  for (const Document& one : table.map()) {
    if (!used.contains(one.key + ".")) continue;
    const std::string& path = one.text();
    if (path.starts_with("k8s.io") && std::exchange(isStandard, false)) text += "\n";
    const bool isAlias = one.key == "v1" || (basenameOf(path) != one.key && one.key != "klog");
    text += "\t" + (isAlias ? one.key + " " : "") + compactJson(path) + "\n";
  }
  return "import (\n" + text + ")\n";
}

/// Guesses the plural as client-go does, unless a CustomResourceDefinition has said it.
std::string resourceNameOf(const KindInfo& kind) {
  std::string plural = boost::to_lower_copy(kind.name);
  if (plural.ends_with('y')) plural.back() = 'i';
  plural += plural.ends_with('s') || kind.name.ends_with('y') ? "es" : "s";
  return fmt::format("{}.{}.{}", kind.plural.empty() ? plural : kind.plural,
                     basenameOf(kind.apiVersion), groupOf(kind.apiVersion));
}

std::string packageFor(const std::string& plugin) {
  const std::string name = boost::to_lower_copy(exported(plugin));
  const std::string reserved =
      " break case chan const continue default defer else fallthrough for func go goto if import "
      "init interface main map package range return select struct switch type var ";
  return reserved.find(" " + name + " ") == std::string::npos ? name : name + "plugin";
}

class GoFileWriter {
 public:
  GoFileWriter(const CompiledPlugin& plugin, const Release& release)
      : plugin_(plugin), release_(release), go_(plugin) {}

  std::string run() {
    std::string entries;
    for (std::size_t i = 0; i < plugin_.registrations.size(); ++i) {
      const Registration& one = plugin_.registrations[i];
      const auto prefixed = [](const std::string& name) { return "fwk." + name; };
      entries += fmt::format("\t\t{{Event: fwk.ClusterEvent{{Resource: {}, ActionType: {}}}{}}},\n",
                             resourceOf(one.event),
                             join(mapToVector(one.event.actionNames(), prefixed), " | "),
                             one.hasFunction ? ", QueueingHintFn: h." + addHint(i) : "");
    }
    std::string code = declaration() +
                       fmt::format(R"go(
// EventsToRegister returns the events that may make a pod schedulable after {} has rejected it.
func (h *Hints) EventsToRegister(_ context.Context) ([]fwk.ClusterEventWithHint, error) {{
	return []fwk.ClusterEventWithHint{{
{}	}}, nil
}}
)go",
                                   exported(plugin_.name), entries) +
                       hints_ + go_.methods + go_.types.declarations();
    code += helpersFor(code);
    boost::replace_all(
        code, "@podLevel@",
        release_.minor() < 35 ? "" : ", InPlacePodLevelResourcesVerticalScalingEnabled: true");
    return "package " + packageFor(plugin_.name) + "\n\n" + importsFor(code) + code;
  }

 private:
  std::string resourceOf(ClusterEvent event) const {
    const KindInfo& kind = *plugin_.module.find(event.kind);
    if (event.scope == Scope::Wildcard) return "fwk.WildCard";
    // Before 1.37, a plugin can name pods only as a whole.
    if (event.scope != Scope::Whole && release_.minor() >= 37)
      return event.scope == Scope::AssignedPod ? "fwk.AssignedPod" : "fwk.TargetPod";
    if (event.kind <= Kind::Pod || isStorageOrDevice(event.kind)) return "fwk." + kind.name;
    return compactJson(isCustom(event.kind) ? resourceNameOf(kind) : kind.name);
  }

  std::string addHint(std::size_t registration) {
    const ClusterEvent event = plugin_.registrations[registration].event;
    if (event.scope == Scope::Wildcard) throw NotInGo("a hint for every kind");
    const KindInfo& kind = *plugin_.module.find(event.kind);
    const std::string noun = exported(kind.name);
    const char* verb = event.actions == action::add      ? "Added"
                       : event.actions == action::remove ? "Deleted"
                                                         : "Change";
    std::string name = "isSchedulableAfter" + noun + verb;
    if (const int count = ++counts_[name]; count > 1) name += std::to_string(count);
    const std::string type = go_.types.structFor(kind);
    const std::vector<GoValue> frame{
        {"old" + noun, "*" + type, 6, (event.actions & action::add) != 0},
        {"new" + noun, "*" + type, 6, (event.actions & action::remove) != 0}};
    const std::string condition = go_.translate(plugin_.hints.at(registration), frame).code;
    const std::set<std::string> used = namesUsedIn(condition + " ");
    const auto variable = [&](const GoValue& one) {
      return used.contains(one.code) || used.contains(one.code + ".") ? one.code : "_";
    };
    hints_ += fmt::format(
        R"go(
func (h *Hints) {}(logger klog.Logger, pod *v1.Pod, oldObj, newObj interface{{}}) (fwk.QueueingHint, error) {{
	{}, {}, err := {}(oldObj, newObj)
	if err != nil {{
		return fwk.Queue, err
	}}
	if {} {{
		logger.V(5).Info("the change of a {} may make the pod schedulable", "pod", klog.KObj(pod))
		return fwk.Queue, nil
	}}
	return fwk.QueueSkip, nil
}}
)go",
        name, variable(frame[0]), variable(frame[1]),
        isCustom(event.kind) ? "fromUnstructured[" + type + "]" : "schedutil.As[*" + type + "]",
        condition, noun);
    return name;
  }

  /// The type Hints and its constructor. It has to come after the hints have been translated.
  std::string declaration() {
    std::string fields = go_.readsArguments ? "\targs Args\n" : "";
    std::string values = go_.readsArguments ? "\t\targs: args,\n" : "";
    for (const Kind listed : go_.listed) {
      const KindInfo& kind = *plugin_.module.find(listed);
      if (isCustom(listed)) {
        fields += fmt::format(
            "\t// {0} has to be set to a function that reads your informer.\n\t{0} func() []*{1}\n",
            listerOf(kind), go_.types.structFor(kind));
        continue;
      }
      const std::string group =
          groupOf(kind.apiVersion).empty() ? "core" : splitOn(groupOf(kind.apiVersion), '.')[0];
      fields += fmt::format("\t{} {}listers.{}Lister\n", listerOf(kind), group, kind.name);
      values += fmt::format("\t\t{}: handle.SharedInformerFactory().{}().V1().{}().Lister(),\n",
                            listerOf(kind), exported(group), goPluralOf(kind));
    }
    return fmt::format(R"go(
// Hints has the registrations and QueueingHints of {}. Embed a pointer to it in your plugin.
type Hints struct{}

// NewHints has to be called from the plugin's factory, before the informers are started.
func NewHints(handle {}.Handle{}) *Hints {{
	return &Hints{{{}}}
}}
)go",
                       exported(plugin_.name), fields.empty() ? "{}" : " {\n" + fields + "}",
                       release_.minor() < 35 ? "framework" : "fwk",
                       go_.readsArguments ? ", args Args" : "",
                       values.empty() ? "" : "\n" + values + "\t");
  }

  const CompiledPlugin& plugin_;
  const Release& release_;
  GoTranslator go_;
  std::string hints_;
  std::map<std::string, int> counts_;
};

}  // namespace

std::string goSourceOf(const CompiledPlugin& plugin, const Release& release) {
  constexpr int firstWithStagedTypes = 34;
  if (release.minor() < firstWithStagedTypes) throw NotInGo("the framework's types before 1.34");
  return GoFileWriter(plugin, release).run();
}

}  // namespace schedcheck::repair
