#include "conformance/live/live_target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "conformance/cases/assertions.hpp"
#include "conformance/cases/harness_controllers.hpp"
#include "conformance/live/default_admission.hpp"
#include "conformance/live/garbage_collector.hpp"
#include "conformance/live/idle_detector.hpp"
#include "conformance/live/pod_submission.hpp"
#include "conformance/live/scheduler_process.hpp"
#include "conformance/process/interrupt.hpp"
#include "conformance/process/log_excerpt.hpp"
#include "model/data/json.hpp"
#include "model/scenario/setup_phase.hpp"

namespace schedcheck::conformance {
namespace {

constexpr const char* caseLog = "scheduler";
constexpr const char* controlLog = "control";

/// The highest value of a PriorityClass that is not built in.
constexpr std::int64_t highestUserPriority = 1'000'000'000;

std::vector<Object> readByControllers(ApiClient& api) {
  std::vector<Object> objects;
  for (const Kind kind :
       {Kind::Node, Kind::Pod, Kind::CSINode, Kind::StorageClass, Kind::PersistentVolume,
        Kind::PersistentVolumeClaim, Kind::ResourceClaim, Kind::ResourceClaimTemplate}) {
    for (const Object& object : api.list(kind)) {
      const Value manifest = object.manifest.with({"metadata", "managedFields"}, {});
      objects.push_back(parseObject(documentOf(object.name.text(), manifest), kind));
    }
  }
  return objects;
}

class LiveTarget : public Target {
 public:
  LiveTarget(TargetSpec spec, Binaries binaries)
      : spec_(std::move(spec)),
        binaries_(std::move(binaries)),
        targetInfo_{spec_.name, {Level::Cluster}, spec_.capabilities},
        idleDetector_(spec_, {[this](Kind kind) { return list(kind); },
                              [this](const Change& change) { apply(change); }}) {
    for (const int port : spec_.closedPorts) closedPorts_.push_back(occupyPort(port));
    try {
      startControlPlane();
      scheduleCanary();
      tryGangObjects();
    } catch (const TargetError& error) {
      const std::vector<std::string> logTail = excerptOf(LiveTarget::log(), 1);
      const bool isInMessage = logTail.empty() || std::string(error.what()).ends_with(logTail[0]);
      throw InputError("cannot run " + spec_.name + ": " + error.what() +
                       (isInMessage ? "" : "; its log ends: " + logTail[0]));
    }
  }

  const TargetInfo& targetInfo() const override { return targetInfo_; }

  void start(const Scenario& header) override {
    header_ = header;
    setupPhase_ = {};
    describedGangs_.clear();
    isRestarted_ = false;
    scheduler_.reset();
    idleDetector_.start();
    try {
      if (collector_) {
        controlPlane_->api().clear();
        collector_->restore();
      }
    } catch (const TargetError&) {
      collector_.reset();
    }
    if (!collector_) startControlPlane();
    controlPlane_->folder().write(std::string(caseLog) + ".log", "");
    if (spec_.hasBarrier) return;
    try {
      scheduleCanary();
    } catch (const TargetError& error) {
      throw TargetError("before the first step, " + canaryStep_ + ": " + error.what(),
                        error.outcome);
    }
  }

  Observation take(const ScenarioStep& step) override {
    const auto* change = std::get_if<Change>(&step);
    // With a barrier, the scheduler starts only at the first step that is not setup. It has nothing
    // to do until a pod is pending, and it lists the existing objects when it starts.
    const bool isSetup = change != nullptr && change->verb == Change::Verb::Create &&
                         !Object(change->body).isPending();
    if (!scheduler_ && !isSetup) {
      startScheduler(caseLog);
      scheduler_->settle();
    }
    if (setupPhase_.endsWith(step) && header_.config.hasControllers) settle();
    if (change == nullptr) {
      scheduler_->applyBreakpoint(std::get<Breakpoint>(step));
    } else {
      applyInTurn(withPriorityClass(*change));
    }
    return observe(scheduler_ ? settle() : controlPlane_->api().list(Kind::Pod));
  }

  Observation restart() override {
    startScheduler(controlLog);
    isRestarted_ = true;
    return observe(settle());
  }

  Observation awaitObservation(const Observation& last,
                               const std::function<bool(const Observation&)>& isWanted) override {
    if (!scheduler_) return last;
    if (spec_.hasBarrier) {
      // A plugin may have a timer that will activate the pod.
      Observation now;
      const auto isMet = [&] { return isWanted(now = observe(scheduler_->settle(), false)); };
      if (!isMet() && spec_.hasOwnPlugins) await(spec_.retrySeconds, isMet, 0.5);
      return now;
    }
    // A new scheduler has no pod in backoff, so it needs only the time that it takes to start.
    constexpr double margin = 4;
    return observe(idleDetector_.awaitRetry(
        [&](const std::vector<Object>& pods) { return isWanted(observe(pods)); },
        isRestarted_ ? std::min(spec_.retrySeconds, margin * (canarySeconds_ + spec_.quietSeconds))
                     : spec_.retrySeconds));
  }

  std::optional<Observation> confirmQuiescence() override {
    if (spec_.hasBarrier || idleDetector_.confirm()) return std::nullopt;
    return observe(idleDetector_.pods());
  }

  std::optional<Observation> finish() override {
    if (spec_.hasBarrier) return std::nullopt;
    idleDetector_.awaitLastChange();
    return observe(idleDetector_.pods());
  }

  bool repeatWithoutProbes(bool afterAnyProbe) override {
    return idleDetector_.repeatWithoutProbes(afterAnyProbe);
  }

  /// Returns the scheduler's log without the lines that the barrier causes.
  std::string log() override {
    if (!controlPlane_) return "";
    std::istringstream lines(contentsOf(controlPlane_->file(std::string(caseLog) + ".log")));
    std::string kept;
    for (std::string line; std::getline(lines, line);) {
      const auto has = [&](const char* part) { return line.find(part) != std::string::npos; };
      if (!spec_.hasBarrier ||
          !(has(sentinelNamespace) || has("httplog.go") || has("pathrecorder.go")))
        kept += line + "\n";
    }
    return kept;
  }

  std::map<std::string, std::string> companionLogs() override {
    return scheduler_ ? scheduler_->companionLogs() : std::map<std::string, std::string>();
  }

 private:
  void startControlPlane() {
    ApiClient& api = controlPlane_.emplace(binaries_, spec_.hasAdmission).api();
    api.install(blankObject({Kind::Namespace, {}, sentinelNamespace}).manifest);
    if (spec_.hasAdmission) addServiceAccount(api, sentinelNamespace);
    collector_.emplace(api, controlPlane_->file(auditLog), spec_.objects);
  }

  /// The controllers write one object at a time, each once the scheduler is idle.
  std::vector<Object> settle() {
    const auto idlePods = [&] {
      return spec_.hasBarrier ? scheduler_->settle() : idleDetector_.settle();
    };
    std::vector<Object> pods = idlePods();
    if (!header_.config.hasControllers || !scheduler_ || setupPhase_.isUnderway()) return pods;
    runControllers([&] { return readByControllers(controlPlane_->api()); },
                   [&](const Change& change) {
                     if (!spec_.hasBarrier) idleDetector_.awaitTurnOf(change);
                     controlPlane_->api().apply(change);
                     pods = idlePods();
                   });
    return pods;
  }

  std::vector<Object> list(Kind kind) {
    scheduler_->checkAlive();
    return controlPlane_->api().list(kind);
  }

  void startScheduler(const std::string& logName) {
    scheduler_.emplace(*controlPlane_, spec_, header_, logName);
  }

  /// kube-scheduler reads spec.priority, but others read the PriorityClass. So a pod that states
  /// only the number gets a class, as it would have in any real cluster.
  Change withPriorityClass(Change change) {
    if (spec_.hasBarrier || change.verb != Change::Verb::Create ||
        change.target.kind != Kind::Pod || change.body["spec"].has("priorityClassName"))
      return change;
    const Object pod(change.body);
    const std::optional<Object> own = priorityClassOf(pod);
    if (!own) return change;
    if (!controlPlane_->api().has(own->name)) {
      if (pod.priority > highestUserPriority) return change;
      applyInTurn(Change::create(*own));
    }
    change.body = change.body.with({"spec", "priorityClassName"}, own->name.name);
    return change;
  }

  /// A mistake in them would otherwise make the gang cases unsupported, and leave the run green.
  void tryGangObjects() {
    const Object pod = blankObject({Kind::Pod, "default", "schedcheck-canary"});
    try {
      for (const Value& object : objectsOf({"schedcheck-canary", 1, {}}, pod, spec_))
        controlPlane_->api().install(object);
    } catch (const TargetError& error) {
      throw InputError(spec_.name + ": an object under 'gang' cannot be created: " + error.what());
    }
  }

  void applyInTurn(const Change& change) {
    if (!spec_.hasBarrier) idleDetector_.awaitTurnOf(change);
    apply(change);
  }

  /// Returns the pod's gang, or null. The gang's objects are created ahead of its first member.
  const Gang* joinGang(const Object& pod) {
    const auto gang = std::ranges::find_if(header_.gangs, [&](const Gang& one) {
      return std::ranges::count(one.members, pod.name) > 0;
    });
    if (gang == header_.gangs.end()) return nullptr;
    if (describedGangs_.insert(gang->name).second) {
      for (const Value& object : objectsOf(*gang, pod, spec_)) controlPlane_->api().install(object);
    }
    return &*gang;
  }

  void apply(Change change) {
    if (change.verb == Change::Verb::Create && change.target.kind == Kind::Pod) {
      const Object pod(change.body);
      change.body = submitted(pod, spec_, joinGang(pod)).manifest;
    }
    if (spec_.hasAdmission) {
      applyWithAdmission(controlPlane_->api(), change);
    } else {
      controlPlane_->api().apply(change);
    }
    if (change.verb == Change::Verb::Delete && change.target.kind == Kind::Pod && !spec_.hasBarrier)
      collector_->collectOrphans();
  }

  /// Starts the scheduler and waits until it binds a trivial pod, which shows that it is running
  /// and is responsible for our pods.
  void scheduleCanary() {
    const auto started = search::Limits::Clock::now();
    canaryStep_ = "as a plain pod waited for an empty node";
    startScheduler(caseLog);
    const Object pod = blankObject({Kind::Pod, "default", "schedcheck-canary"});
    const Object node = blankObject({Kind::Node, {}, "schedcheck-canary"});
    const Value room = parseJson("room", R"({"cpu": "64", "memory": "64Gi", "pods": "110"})");
    apply(Change::create(node.with({"status", "capacity"}, room)));
    apply(Change::create(pod));
    const auto isBound = [&] {
      scheduler_->checkAlive();
      return controlPlane_->api().call("GET", ApiClient::pathOf(pod.name))["spec"].has("nodeName");
    };
    if (!await(spec_.startSeconds, isBound, 0.05)) {
      throw TargetError(fmt::format(
          "a plain pod was not bound to an empty node within {} s; does it need a podTemplate?",
          spec_.startSeconds));
    }
    canarySeconds_ = search::secondsSince(started);
    canaryStep_ = "after a plain pod was bound and deleted";
    applyInTurn(Change::remove(pod.name));
    applyInTurn(Change::remove(node.name));
    canaryStep_ += ", and then its node";
    controlPlane_->api().clear();
    settle();
  }

  Observation observe(const std::vector<Object>& pods, bool isNewStep = true) {
    if (isNewStep) attempts_.clear();
    for (const auto& [pod, count] :
         scheduler_ ? scheduler_->takeAttempts() : std::map<ObjectKey, int>())
      attempts_[pod] += count;
    Value reports = Value::map({});
    for (const Object& pod : pods) {
      if (pod.name.ns != sentinelNamespace)
        reports = reports.with({pod.name.text()},
                               reportOf(pod).with({"attempts"}, Value::count(attempts_[pod.name])));
    }
    return Value::map({{"pods", reports}});
  }

  TargetSpec spec_;
  Binaries binaries_;
  TargetInfo targetInfo_;
  Scenario header_;
  SetupPhase setupPhase_;
  std::map<ObjectKey, int> attempts_;
  std::set<std::string> describedGangs_;
  bool isRestarted_ = false;
  /// What `scheduleCanary` has done so far, for the message if the scheduler fails there.
  std::string canaryStep_;
  /// How long the scheduler took to start and to bind that pod.
  double canarySeconds_ = 0;
  std::vector<Descriptor> closedPorts_;
  std::optional<ControlPlane> controlPlane_;
  /// Is set once the control plane is ready for a case.
  std::optional<GarbageCollector> collector_;
  std::optional<SchedulerProcess> scheduler_;
  IdleDetector idleDetector_;
};

}  // namespace

std::unique_ptr<Target> liveTarget(TargetSpec spec, const Binaries& binaries) {
  return std::make_unique<LiveTarget>(std::move(spec), binaries);
}

}  // namespace schedcheck::conformance
