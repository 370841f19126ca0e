#include "conformance/live/control_plane.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <random>

#include "conformance/cases/target.hpp"
#include "conformance/process/interrupt.hpp"
#include "conformance/process/log_excerpt.hpp"
#include "model/data/json.hpp"

namespace schedcheck::conformance {
namespace {

constexpr double startSeconds = 120;
constexpr int portAttempts = 5;

/// etcd listens on Unix sockets in our private folder, so that no other user can reach it. It
/// requires their names to have the form host:port.
constexpr const char* etcdClients = "unix://etcd:1";
constexpr const char* etcdPeers = "unix://etcd:2";

/// Records each request that may have created an object, unless the server made it itself. Events
/// are left out, since no scheduler reads them and they expire.
constexpr const char* auditPolicy = R"({"apiVersion": "audit.k8s.io/v1", "kind": "Policy",
  "omitStages": ["ResponseStarted", "ResponseComplete", "Panic"], "rules": [
    {"level": "None", "users": ["system:apiserver"]},
    {"level": "None", "resources": [{"group": "", "resources": ["events"]}, {"group": "events.k8s.io"}]},
    {"level": "Metadata", "verbs": ["create", "update", "patch"]}]})";

std::string randomToken() {
  std::random_device source;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

std::string exitMessage(const Launch& launch, const std::string& exitStatus) {
  return std::filesystem::path(launch.command[0]).filename().string() + " " + exitStatus + ": " +
         join(excerptOf(contentsOf(launch.log), 3), " | ");
}

}  // namespace

std::filesystem::path locate(const std::string& name, const std::filesystem::path& folder) {
  const std::filesystem::path path =
      folder.empty() ? findProgram(name) : std::filesystem::absolute(folder / name);
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored)) return path;
  throw InputError(folder.empty() ? name + " is not on PATH; name its folder with --kube-bin"
                                  : folder.string() + ": there is no " + name + " in it");
}

Binaries locateBinaries(const std::filesystem::path& folder, const std::filesystem::path& etcd) {
  Binaries binaries{locate("kube-apiserver", folder), etcd};
  std::error_code ignored;
  if (!etcd.empty()) {
    if (!std::filesystem::is_regular_file(etcd, ignored))
      throw InputError(etcd.string() + ": there is no such file");
  } else {
    binaries.etcd = binaries.apiServer.parent_path() / "etcd";
    if (!std::filesystem::exists(binaries.etcd, ignored)) binaries.etcd = findProgram("etcd");
    if (binaries.etcd.empty())
      throw InputError("etcd is neither beside kube-apiserver nor on PATH; name it with --etcd");
  }
  binaries.etcd = std::filesystem::absolute(binaries.etcd);
  return binaries;
}

std::string outputOf(const Launch& launch) {
  const Process process(launch);
  await(startSeconds, [&] { return !process.exitStatus().empty(); });
  const std::string exitStatus = process.exitStatus();
  if (exitStatus != "exited with 0")
    throw TargetError(exitMessage(launch, exitStatus.empty() ? "did not end" : exitStatus));
  return contentsOf(launch.log);
}

Launch ControlPlane::launch(const std::string& name, std::vector<std::string> command) const {
  const char* path = std::getenv("PATH");
  const std::string home = folder_.path();
  return {std::move(command), home,
          std::vector{"PATH=" + std::string(path == nullptr ? "" : path), "HOME=" + home,
                      "TMPDIR=" + home, "KUBECONFIG=" + file("kubeconfig").string()},
          file(name + ".log")};
}

std::unique_ptr<Process> ControlPlane::startServer(const std::function<Launch(int port)>& launchOn,
                                                   const std::function<bool()>& isReady,
                                                   double seconds) const {
  for (int attempt = 1;; ++attempt) {
    const Launch launch = launchOn(freePort());
    auto process = std::make_unique<Process>(launch);
    const bool inTime =
        await(seconds, [&] { return !process->exitStatus().empty() || isReady(); }, 0.01);
    const std::string exitStatus =
        inTime ? process->exitStatus() : fmt::format("was not ready within {} s", seconds);
    if (exitStatus.empty()) return process;
    const bool lostPort =
        contentsOf(launch.log).find("address already in use") != std::string::npos;
    if (!lostPort || attempt == portAttempts) throw TargetError(exitMessage(launch, exitStatus));
  }
}

void ControlPlane::writeKubeconfig(int port, const std::string& token) const {
  const auto named = [](Symbol key, Value::Entries entries) {
    return Value::list(
        {Value::map({{"name", "schedcheck"}, {key, Value::map(std::move(entries))}})});
  };
  folder_.write(
      "kubeconfig",
      compactJson(Value::map(
          {{"apiVersion", "v1"},
           {"kind", "Config"},
           {"current-context", "schedcheck"},
           {"clusters", named("cluster", {{"server", fmt::format("https://{}:{}", loopback, port)},
                                          {"certificate-authority", file("cert.pem").string()}})},
           {"users", named("user", {{"token", token}})},
           {"contexts", named("context", {{"cluster", "schedcheck"}, {"user", "schedcheck"}})}})));
}

ControlPlane::ControlPlane(const Binaries& binaries, bool hasAdmission) {
  // Each of these admission plugins changes an object, or waits for a controller to.
  const std::string plugins =
      "ServiceAccount,TaintNodesByCondition,Priority,DefaultTolerationSeconds,"
      "StorageObjectInUseProtection,DefaultStorageClass,NamespaceLifecycle";
  const std::string token = randomToken();
  const std::string schedulerToken = randomToken();
  folder_.write(
      "tokens.csv",
      fmt::format("{0},schedcheck,schedcheck,system:masters\n{1},{2},{2},system:masters\n", token,
                  schedulerToken, schedulerUser));
  folder_.write("audit-policy.json", auditPolicy);
  outputOf(launch(
      "openssl",
      {"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1",
       "-nodes", "-days", "30", "-subj", "/CN=schedcheck", "-addext",
       fmt::format("subjectAltName=IP:{}", loopback), "-keyout", "key.pem", "-out", "cert.pem"}));
  etcd_ = startServer(
      [&](int /*port*/) {
        return launch("etcd",
                      {binaries.etcd, "--data-dir=etcd", "--unsafe-no-fsync",
                       "--heartbeat-interval=50", "--election-timeout=250", "--listen-client-urls",
                       etcdClients, "--advertise-client-urls", etcdClients, "--listen-peer-urls",
                       etcdPeers, "--initial-advertise-peer-urls", etcdPeers,
                       fmt::format("--initial-cluster=default={}", etcdPeers)});
      },
      [&] {
        return contentsOf(file("etcd.log")).find("ready to serve client") != std::string::npos;
      },
      startSeconds);
  apiServer_ = startServer(
      [&](int port) {
        writeKubeconfig(port, schedulerToken);
        api_.emplace(port, file("cert.pem"), token);
        return launch("apiserver",
                      {binaries.apiServer,
                       "--etcd-servers",
                       etcdClients,
                       "--bind-address",
                       loopback,
                       "--advertise-address",
                       loopback,
                       "--secure-port",
                       std::to_string(port),
                       "--endpoint-reconciler-type=none",
                       "--service-cluster-ip-range=10.0.0.0/24",
                       "--tls-cert-file=cert.pem",
                       "--tls-private-key-file=key.pem",
                       "--service-account-key-file=cert.pem",
                       "--service-account-signing-key-file=key.pem",
                       "--service-account-issuer=schedcheck",
                       "--token-auth-file=tokens.csv",
                       "--audit-policy-file=audit-policy.json",
                       fmt::format("--audit-log-path={}", auditLog),
                       "--audit-log-maxsize=100000",
                       "--authorization-mode=AlwaysAllow",
                       "--enable-priority-and-fairness=false",
                       "--disable-admission-plugins=" + (hasAdmission ? "" : plugins)});
      },
      [&] { return api_->answers("/readyz") && api_->answers("/api/v1/namespaces/default"); },
      startSeconds);
}

}  // namespace schedcheck::conformance
