// Generates a random sequence of queue operations. The reference runs each operation as it is
// generated, so that the generator knows which pods are in flight and can reject or finish them.
#include <algorithm>

#include "conformance/differential/generator.hpp"
#include "conformance/reference/reference_target.hpp"

namespace schedcheck::conformance {
namespace {

using Texts = std::vector<std::string>;

constexpr std::size_t operations = 200;

constexpr const char* scripts = R"(
- name: A
  events:
    - {resource: Node, actions: [Add]}
    - {resource: Node, actions: [UpdateNodeLabel], label: good}
    - {resource: Pod, actions: [UpdatePodLabel], label: good}
- name: B
  events:
    - {resource: Node, actions: [Add], hint: Skip}
    - {resource: AssignedPod, actions: [Delete], label: good}
- name: Gate
  preEnqueue: [{answer: UnschedulableAndUnresolvable, podLabel: gate}]
  events:
    - {resource: Pod, actions: [UpdatePodLabel]}
    - {resource: Node, actions: [UpdateNodeLabel]}
)";

class QueueScenarioGenerator {
 public:
  QueueScenarioGenerator(const Release& release, const TargetInfo& targetInfo, Rng& rng)
      : reference_(referenceTarget(release)), rng_(rng) {
    std::ranges::set_intersection(targetInfo.capabilities, reference_->targetInfo().capabilities,
                                  std::inserter(shared_, shared_.end()));
    scenario_.level = Level::Queue;
    scenario_.scripts = parseDocuments("scripts", scripts).at(0).children;
    if (!shared_.contains("pre-enqueue")) scenario_.scripts.pop_back();
    scenario_.tags.needs =
        parseDocuments("needs", "[priority, fifo, kube-timing, precise-wakeups]").at(0).children;
  }

  Scenario generate() {
    reference_->start(scenario_);
    while (scenario_.steps.size() < operations) addAny();
    return scenario_;
  }

 private:
  void add(const std::string& text) {
    const Observation observed = reference_->take(
        scenario_.steps.emplace_back(parseStep(parseDocuments("step", "{" + text + "}").at(0))));
    if (observed["popped"].text().starts_with("Pod/")) popped_.push_back(observed["popped"].text());
  }

  bool isPopped(const std::string& pod) const { return std::ranges::count(popped_, pod) > 0; }

  std::string label() {
    const std::string key = shared_.contains("pre-enqueue") && rng_.below(3) == 0 ? "gate" : "good";
    return "labels: {" + key + ": " + rng_.anyOf(Texts{"a", "b", "null", "null"}) + "}";
  }

  void addForPod(const std::string& name) {
    const std::string pod = "Pod/" + name;
    const std::size_t roll = rng_.below(8);
    if (!live_.contains(pod)) {
      if (isPopped(pod)) return;
      live_.insert(pod);
      add("create: {apiVersion: v1, kind: Pod, metadata: {name: " + name +
          "}, spec: {priority: " + rng_.anyOf(Texts{"0", "0", "1"}) + "}}");
    } else if (roll == 0) {
      live_.erase(pod);
      add("delete: " + pod);
    } else if (roll == 1 && shared_.contains("activate")) {
      add("activate: " + pod);
    } else if (roll == 2 && shared_.contains("nominator") && isPopped(pod)) {
      add("nominate: " + pod + ", node: " + rng_.anyOf(Texts{"n1", "n2"}));
    } else {
      add("patch: " + pod + ", merge: {metadata: {" +
          (roll == 3 ? "annotations: {note: " + rng_.anyOf(Texts{"a", "b"}) + "}" : label()) +
          "}}");
    }
  }

  void addEndOfAttempt() {
    const std::string pod = rng_.anyOf(popped_);
    popped_.erase(std::ranges::find(popped_, pod));
    if (rng_.below(8) == 0) {
      add("done: " + pod + ", node: n1");
      if (live_.erase(pod) > 0) add("delete: " + pod);
      return;
    }
    Texts causes{"by: [A]", "by: [A]", "by: [B]", "by: [B]", "by: [A, B]", "by: []"};
    if (shared_.contains("pending-status")) causes.emplace_back("pending: [A]");
    add("reject: " + pod + ", " + rng_.anyOf(causes));
  }

  void addAny() {
    const std::size_t roll = rng_.below(20);
    if (roll < 5) return addForPod(rng_.anyOf(Texts{"a", "b", "c", "d"}));
    if (roll < 10) return add("pop: any");
    if (roll < 14) return popped_.empty() ? void() : addEndOfAttempt();
    if (roll >= 18) return add("wait: " + rng_.anyOf(Texts{"1", "1", "1", "2", "3", "9", "150"}));
    const std::string event =
        rng_.anyOf(Texts{"Node, action: Add", "Node, action: UpdateNodeLabel",
                         "Node, action: Delete", "AssignedPod, action: Delete"});
    add("event: " + event + (rng_.below(2) == 0 ? ", labels: {good: a}" : ""));
  }

  std::unique_ptr<Target> reference_;
  Rng& rng_;
  Capabilities shared_;
  Scenario scenario_;
  std::set<std::string> live_;
  Texts popped_;
};

}  // namespace

Scenario randomQueueScenario(const Release& release, const TargetInfo& targetInfo, Rng& rng) {
  return QueueScenarioGenerator(release, targetInfo, rng).generate();
}

}  // namespace schedcheck::conformance
