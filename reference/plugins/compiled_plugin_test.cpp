#include "reference/plugins/compiled_plugin.hpp"

#include <gtest/gtest.h>

#include "reference/plugins/plugin_file.hpp"
#include "reference/testing.hpp"

namespace schedcheck {
namespace {

/// The body starts at line 4.
std::string mistakeIn(const std::string& body) {
  return refusalOf([&] { loadPlugin(pluginFile("Mine", body), {}, Release::named(idealRelease)); });
}

void expectMistakes(const std::vector<std::pair<std::string, std::string>>& table) {
  for (const auto& [body, expected] : table) EXPECT_EQ(mistakeIn(body), "test.yaml:" + expected);
}

/// The expression starts at line 6, column 7.
std::string rejecting(const std::string& expression) {
  return "filter:\n  - reject: |\n      " + expression;
}

TEST(PluginFiles, NameThePlaceOfAMistakeAndTheNearestValidName) {
  expectMistakes({
      {rejecting("node.spec.unschedulable &&"),
       "6:33: expected a value, found the end of the expression"},
      {rejecting("node.spec.unschedulable == 1"), "6:34: expected bool, found int"},
      {rejecting("node.spec.unschedulabel"),
       "6:17: unknown Node.spec field 'unschedulabel'; did you mean 'unschedulable'?"},
      {rejecting("size(nods) > 0"),
       "6:12: unknown name 'nods'; did you mean 'node' or 'pods' or 'nodes'?"},
      {rejecting("siz(nodes) > 0"),
       "6:7: unknown or unsupported function 'siz'; did you mean 'size'?"},
      {"functions:\n  f(x): f(x)\n" + rejecting("true"),
       "5:9: recursion is not supported: 'f' calls itself"},
      {rejecting("true") +
           "\nevents: [{resource: Node, actions: [Add], queue: size(podsOn(new)) > 0}]",
       "7:55: in 'podsOn', at reference/plugins/library.yaml:5:14: 'pods' is the snapshot, which "
       "only "
       "a scheduling cycle has; hints and preEnqueue cannot read it"},
      {"filtre: []", "4:1: unknown key 'filtre'; did you mean 'filter'?"},
      {rejecting("true") + "\nevents: [{resource: Node, actions: [UpdateNodeLabels]}]",
       "7:37: unknown Node action 'UpdateNodeLabels'; did you mean 'UpdateNodeLabel'?"},
      {"filter: [{name: crowded, reject: 'true'}]\nhistory: [{releases: '1.30', without: "
       "[crowdd]}]",
       "5:40: unknown rule 'crowdd'; did you mean 'crowded'?"},
  });
}

TEST(PluginFiles, RefuseWhatTheSubsetOfCelLacksByName) {
  expectMistakes({
      {rejecting("size(nodes) * 2 > 0"), "6:19: the operator * is not supported"},
      {rejecting("nodes[0] == null"), "6:12: indexing a list is not supported"},
      {rejecting("nodes.exists_one(n, true)"), "6:13: exists_one is not supported"},
      {rejecting("pod.metadata.name.matches('a')"),
       "6:25: CEL's function 'matches' is not supported"},
      {rejecting("pod.metadata.name.endsWith('a')"),
       "6:25: CEL's function 'endsWith' is not supported"},
      {rejecting("pod.metadata.name == r'a'"), "6:28: raw and byte strings are not supported"},
      {rejecting("pod.metadata.name == '''a'''"), "6:28: triple-quoted strings are not supported"},
      {rejecting("pod == Pod{}"), "6:17: a message literal is not supported"},
      {rejecting("nodes.all(i, n, true)"),
       "6:13: a macro with more than a variable and one expression is not supported"},
  });
}

TEST(PluginFiles, DeclareKindsThatOthersMayExtendButNotContradict) {
  const auto declaring = [](const std::string& fields, const std::string& expression) {
    return rejecting(expression) +
           "\nkinds:\n  Widget: {apiVersion: example.com/v1, collection: widgets, fields: " +
           fields + "}";
  };
  EXPECT_EQ(mistakeIn(declaring("{size: quantity}", "widgets.exists(w, w.size > 1)")), "accepted");
  EXPECT_EQ(mistakeIn(declaring("{owner: string}", "widgets.exists(w, w.owner == '')")),
            "accepted");
  const Object widget = makeObject(findKind("Widget").value(), "w", "size: 1Ki, owner: 7");
  EXPECT_EQ(widget.manifest["size"].number(), Number::of(1024));
  EXPECT_EQ(widget.manifest["owner"].text(), "7");
  expectMistakes({
      {declaring("{owner: string}", "widgets.exists(w, w.size > 1)"),
       "6:27: unknown Widget field 'size'; known: apiVersion, kind, metadata, owner"},
      {declaring("{size: string}", "true"),
       "8:3: 'Widget' contradicts its declaration at test.yaml:8:3"},
      {declaring("{size: quantiy}", "true"),
       "8:76: unknown type 'quantiy'; did you mean 'quantity'?"},
      {rejecting("true") + "\nevents: [{resource: Widget, actions: [Add]}]",
       "7:21: declare Widget under 'kinds' in this file"},
      {"kinds: {Node: {apiVersion: example.com/v1, collection: mine}}",
       "4:9: 'Node' is taken; give your kind another name"},
      {"kinds: {Gadget: {apiVersion: example.com/v1, collection: pods}}",
       "4:58: the name 'pods' is taken"},
      {"copies: {mine: {of: Nodes}}", "4:21: unknown kind 'Nodes'; did you mean 'Node'?"},
  });
}

}  // namespace
}  // namespace schedcheck
