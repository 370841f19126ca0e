#include "conformance/live/scheduler_process.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "conformance/cases/target.hpp"
#include "conformance/process/log_excerpt.hpp"
#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

/// The first minor releases with --pod-max-in-unschedulable-pods-duration, and with version v1 of
/// the configuration.
constexpr int flushFlagSince = 24;
constexpr int configV1Since = 25;

/// The file has a folder to itself, since a scheduler may reload it at any change in that folder.
constexpr const char* configFile = "config/config.json";

std::string companionLog(std::size_t index) {
  return fmt::format("companion-{}", index + 1);
}

Command barrierFlags(const ControlPlane& controlPlane, int minor) {
  Command flags{"--config={config}",
                "-v=5",
                "--bind-address",
                loopback,
                "--secure-port={port}",
                "--tls-cert-file",
                controlPlane.file("cert.pem"),
                "--tls-private-key-file",
                controlPlane.file("key.pem"),
                "--authorization-always-allow-paths=/healthz,/metrics,/debug/pprof/goroutine"};
  if (minor >= flushFlagSince) flags.emplace_back("--pod-max-in-unschedulable-pods-duration=1h");
  return flags;
}

/// Adds our variables, apart from those that are set already and those of an in-cluster client.
void addOwnEnvironment(std::vector<std::string>& environment) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    const auto hasItsName = [&](const std::string& other) {
      return other.starts_with(variable.substr(0, variable.find('=') + 1));
    };
    if (!variable.starts_with("KUBERNETES_") && std::ranges::none_of(environment, hasItsName))
      environment.push_back(variable);
  }
}

}  // namespace

/// Merges the case's configuration into the target's. A KubeSchedulerConfiguration is also pointed
/// at our API server. A configuration of any other kind gets no further changes.
Value SchedulerProcess::configFor(const Scenario& header) const {
  Value own = spec_.config;
  for (const auto& [capability, overlay] : spec_.configWith) {
    if (needsOf(header).contains(capability.text())) own = merged(own, overlay);
  }
  const bool isForeign =
      !own.isNull() && !spec_.hasBarrier && own["kind"].text() != "KubeSchedulerConfiguration";
  if (isForeign)
    return merged(own, header.config.body.isNull() ? Value::map({}) : header.config.body);
  const std::string version = minorOf(spec_.version) >= configV1Since ? "v1" : "v1beta3";
  Value config = Value::map({{"apiVersion", "kubescheduler.config.k8s.io/" + version},
                             {"kind", "KubeSchedulerConfiguration"}});
  for (const Value& layer : {own, header.config.body}) {
    if (!layer.isNull()) config = merged(config, layer);
  }
  config = config.with({"leaderElection", "leaderElect"}, false)
               .with({"clientConnection", "kubeconfig"}, controlPlane_.file("kubeconfig").string());
  if (!extender_) return config;
  std::vector<Value> profiles(config["profiles"].items().begin(), config["profiles"].items().end());
  if (profiles.empty()) profiles.emplace_back();
  if (!profiles[0].has("schedulerName"))
    profiles[0] = profiles[0].with({"schedulerName"}, "default-scheduler");
  // kube-scheduler requires all profiles to configure queueSort in the same way.
  const Path sort{"plugins", "queueSort"};
  profiles.push_back(sentinelProfile().with(sort, profiles[0].at(sort)));
  // The barrier waits for every backoff to expire, so a short backoff saves time.
  return merged(config,
                parseJson("barrier", R"({"podInitialBackoffSeconds": 1, "podMaxBackoffSeconds": 1,
      "percentageOfNodesToScore": 100, "enableProfiling": true, "enableContentionProfiling": false,
      "clientConnection": {"qps": 5000, "burst": 5000}})"))
      .with({"profiles"}, Value::list(profiles))
      .with({"extenders"}, config["extenders"].appended(extender_->config()));
}

Launch SchedulerProcess::launchOf(const std::string& logName, Command command, int port) const {
  const auto fillIn = [&](std::string& word) {
    boost::replace_all(word, "{config}", controlPlane_.file(configFile).string());
    boost::replace_all(word, "{kubeconfig}", controlPlane_.file("kubeconfig").string());
    boost::replace_all(word, "{port}", std::to_string(port));
    boost::replace_all(word, "{tmp}", controlPlane_.folder().path().string());
  };
  std::ranges::for_each(command, fillIn);
  Launch launch = controlPlane_.launch(logName, std::move(command));
  for (const std::string& variable : spec_.environment)
    fillIn(launch.environment.value().emplace_back(variable));
  if (!spec_.directory.empty()) launch.directory = spec_.directory;
  if (spec_.inheritsEnvironment) addOwnEnvironment(launch.environment.value());
  return launch;
}

SchedulerProcess::SchedulerProcess(ControlPlane& controlPlane, const TargetSpec& spec,
                                   const Scenario& header, const std::string& logName)
    : controlPlane_(controlPlane), spec_(spec), log_(controlPlane.file(logName + ".log")) {
  Command command = spec.command;
  if (spec.hasBarrier) {
    extender_.emplace(controlPlane.api(), needsOf(header));
    if (needsOf(header).contains("hold-evict") || needsOf(header).contains("hold-pre-bind"))
      webhook_.emplace(controlPlane, *extender_);
    std::ranges::copy(barrierFlags(controlPlane, minorOf(spec.version)),
                      std::back_inserter(command));
  }
  std::filesystem::create_directory(controlPlane.file(configFile).parent_path());
  controlPlane.folder().write(configFile, compactJson(configFor(header)));
  for (const Command& companion : spec.companions) {
    const std::string name = companionLog(companions_.size());
    companions_.push_back(std::make_unique<Process>(launchOf(name, companion, freePort())));
  }
  const auto launchOn = [&](int port) {
    client_.emplace(port, controlPlane.file("cert.pem"));
    return launchOf(logName, command, port);
  };
  process_ = controlPlane.startServer(
      launchOn, [&] { return !spec.hasBarrier || client_->send("GET", "/healthz").ok(); },
      spec.startSeconds);
  if (spec.hasBarrier)
    barrier_.emplace(controlPlane.api(), *extender_, *client_, log_, [this] { checkAlive(); });
}

void SchedulerProcess::checkAlive() const {
  if (webhook_) webhook_->requireCertainty();
  if (const std::string exitStatus = process_->exitStatus(); !exitStatus.empty()) {
    const std::vector<std::string> crash = crashIn(contentsOf(log_), 1);
    throw TargetError("the scheduler " + exitStatus + (crash.empty() ? "" : ": " + crash[0]),
                      Outcome::Fail);
  }
  for (std::size_t i = 0; i < companions_.size(); ++i) {
    const std::string exitStatus = companions_[i]->exitStatus();
    if (exitStatus.empty()) continue;
    const std::string log = contentsOf(controlPlane_.file(companionLog(i) + ".log"));
    throw TargetError(fmt::format("the companion {} {}: {}", spec_.companions[i][0], exitStatus,
                                  join(excerptOf(log, 1))));
  }
}

std::map<std::string, std::string> SchedulerProcess::companionLogs() const {
  std::map<std::string, std::string> logs;
  for (std::size_t i = 0; i < companions_.size(); ++i) {
    std::string name = std::filesystem::path(spec_.companions[i][0]).filename();
    if (logs.contains(name)) name += fmt::format("-{}", i + 1);
    logs[name] = contentsOf(controlPlane_.file(companionLog(i) + ".log"));
  }
  return logs;
}

void SchedulerProcess::applyBreakpoint(const Breakpoint& breakpoint) {
  if (breakpoint.verb == Breakpoint::Verb::Begin) return extender_.value().begin(breakpoint);
  if (webhook_ && breakpoint.verb == Breakpoint::Verb::Fail) webhook_->requireVictim(breakpoint);
  if (!extender_.value().end(breakpoint)) throw TargetError(breakpoint.notReachedMessage());
}

}  // namespace schedcheck::conformance
