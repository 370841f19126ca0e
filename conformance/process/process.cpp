#include "conformance/process/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/process/args.hpp>
#include <boost/process/child.hpp>
#include <boost/process/env.hpp>
#include <boost/process/exe.hpp>
#include <boost/process/extend.hpp>
#include <boost/process/search_path.hpp>
#include <boost/process/start_dir.hpp>
#include <cstring>
#include <fstream>
#include <sstream>

#include "support/error.hpp"

namespace schedcheck::conformance {
namespace {

[[noreturn]] void failWithErrno(const std::string& what) {
  throw InputError(what + ": " + std::generic_category().message(errno));
}

/// Creates a pipe, stores our end of it in `ours`, and returns the child's end.
Descriptor openPipe(Descriptor& ours, bool childReads) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) failWithErrno("cannot make a pipe");
  ours = Descriptor(ends[childReads ? 1 : 0]);
  fcntl(ours.number(), F_SETFL, O_NONBLOCK);
  return Descriptor(ends[childReads ? 0 : 1]);
}

Descriptor openFile(const std::filesystem::path& path, int flags) {
  const int number = open(path.c_str(), flags | O_CLOEXEC, 0600);
  if (number < 0) failWithErrno(path.string());
  return Descriptor(number);
}

}  // namespace

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Process::Process(const Launch& launch) {
  namespace process = boost::process;
  const bool piped = launch.log.empty();
  const std::array<Descriptor, 3> streams{
      piped ? openPipe(input, true) : openFile("/dev/null", O_RDONLY),
      piped ? openPipe(output, false)
            : openFile(launch.log, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND),
      piped ? openPipe(errors, false) : openFile(launch.log, O_WRONLY | O_APPEND)};
  const std::string& name = launch.command.at(0);
  const std::filesystem::path program = name.find('/') == std::string::npos
                                            ? findProgram(name)
                                            : std::filesystem::absolute(launch.directory / name);
  if (program.empty()) throw InputError(name + ": there is no such program on PATH");
  process::environment environment = boost::this_process::environment();
  if (launch.environment) environment.clear();
  for (const std::string& entry : launch.environment.value_or(std::vector<std::string>()))
    environment[entry.substr(0, entry.find('='))] = entry.substr(entry.find('=') + 1);

  const auto inChild = [&](auto& /*executor*/) {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    static_cast<void>(signal(SIGPIPE, SIG_DFL));
    for (int i = 0; i < 3; ++i) dup2(streams.at(static_cast<std::size_t>(i)).number(), i);
    close_range(3, ~0U, CLOSE_RANGE_CLOEXEC);
  };
  try {
    process::child child(
        process::exe = program.string(),
        process::args = std::vector(launch.command.begin() + 1, launch.command.end()),
        process::start_dir = launch.directory.string(), environment,
        process::extend::on_exec_setup = inChild);
    id_ = child.id();
    child.detach();
  } catch (const std::system_error& error) {
    throw InputError(program.string() + ": cannot run it: " + error.code().message());
  }
}

// The child is reaped only here, so the kernel cannot have reused its id for another process.
Process::~Process() {
  kill(-id_, SIGKILL);
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

std::string Process::exitStatus() const {
  siginfo_t status{};
  waitid(P_PID, static_cast<id_t>(id_), &status, WEXITED | WNOHANG | WNOWAIT);
  if (status.si_pid == 0) return "";
  return (status.si_code == CLD_EXITED ? "exited with " : "was killed by signal ") +
         std::to_string(status.si_status);
}

std::filesystem::path findProgram(const std::string& name) {
  const std::filesystem::path found = boost::process::search_path(name);
  return found.empty() ? found : std::filesystem::absolute(found);
}

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const std::filesystem::path parent = std::filesystem::temp_directory_path(error);
  if (error) throw InputError("the folder for temporary files: " + error.message());
  std::string pattern = std::filesystem::absolute(parent) / "schedcheck-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) failWithErrno(pattern);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path TemporaryFolder::write(const std::string& name,
                                             const std::string& text) const {
  if (!(std::ofstream(path_ / name) << text << std::flush)) failWithErrno(path_ / name);
  return path_ / name;
}

std::string contentsOf(const std::filesystem::path& file, std::size_t offset) {
  std::ifstream stream(file);
  std::ostringstream text;
  text << stream.seekg(static_cast<std::streamoff>(offset)).rdbuf();
  return text.str();
}

std::vector<std::string> lastLines(const std::string& text, std::size_t count) {
  constexpr std::size_t longest = 300;
  std::vector<std::string> lines;
  for (std::size_t end = text.size(); end > 0 && lines.size() < count;) {
    const std::size_t start = text.rfind('\n', end - 1) + 1;
    if (start < end) lines.push_back(text.substr(start, std::min(end - start, longest)));
    end = start == 0 ? 0 : start - 1;
  }
  std::ranges::reverse(lines);
  return lines;
}

}  // namespace schedcheck::conformance
