#include "conformance/adapter/line_channel.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "checker/search/limits.hpp"
#include "conformance/adapter/adapter_target.hpp"
#include "conformance/process/interrupt.hpp"

namespace schedcheck::conformance {
namespace {

constexpr std::size_t maxLogBytes = std::size_t{1} << 20U;
constexpr int pollMilliseconds = 20;
constexpr double graceSeconds = 1;

/// Appends the available bytes to `into`, and returns true if there were any. Closes the descriptor
/// at the end of the file.
bool readSome(Descriptor& from, std::string& into) {
  std::array<char, 65536> buffer;
  const ssize_t count = read(from.number(), buffer.data(), buffer.size());
  if (count == 0) from = Descriptor();
  if (count > 0) into.append(buffer.data(), static_cast<std::size_t>(count));
  return count > 0;
}

}  // namespace

LineChannel::~LineChannel() {
  process_.input = Descriptor();
  process_.output = Descriptor();
  const auto started = search::Limits::Clock::now();
  for (std::string nothing;
       process_.exitStatus().empty() && search::secondsSince(started) < graceSeconds;)
    pump(nothing);
  readSome(process_.errors, log_);
}

bool LineChannel::pump(std::string& unsent) {
  std::array<pollfd, 3> polled{{{unsent.empty() ? -1 : process_.input.number(), POLLOUT, 0},
                                {process_.output.number(), POLLIN, 0},
                                {process_.errors.number(), POLLIN, 0}}};
  poll(polled.data(), polled.size(), pollMilliseconds);
  if (polled[0].revents != 0) {
    // If the child has closed its stdin, the rest is dropped. The child may still write a reply or
    // an error message.
    const bool isOpen = (polled[0].revents & POLLERR) == 0;
    const ssize_t count =
        isOpen ? write(polled[0].fd, unsent.data(), unsent.size()) : std::ssize(unsent);
    if (count > 0) unsent.erase(0, static_cast<std::size_t>(count));
  }
  if (polled[2].revents != 0) readSome(process_.errors, log_);
  if (log_.size() > 2 * maxLogBytes) log_.erase(0, log_.size() - maxLogBytes);
  // The end of the child is checked too, because a grandchild can keep the pipe open.
  const bool hasEnded = polled[1].revents == 0 && !process_.exitStatus().empty();
  return readSome(process_.output, received_) || (!hasEnded && process_.output.number() >= 0);
}

std::string LineChannel::exchange(std::string line, double timeoutSeconds) {
  line += '\n';
  std::size_t searched = 0;
  const auto hasLine = [&] {
    if (received_.find('\n', std::exchange(searched, received_.size())) != std::string::npos)
      return true;
    if (received_.size() > maxLineBytes)
      throw TargetError(fmt::format("the adapter wrote more than {} MiB without ending a line",
                                    maxLineBytes >> 20U));
    if (pump(line)) return false;
    await(graceSeconds, [&] { return !process_.exitStatus().empty(); });
    const std::string exitStatus = process_.exitStatus();
    throw TargetError("the adapter " + (exitStatus.empty() ? "closed its output" : exitStatus) +
                      " before it answered");
  };
  if (!await(timeoutSeconds, hasLine, 0))
    throw TargetError(fmt::format("the adapter did not answer within {} s", timeoutSeconds));
  std::string answer = received_.substr(0, received_.find('\n'));
  received_.erase(0, answer.size() + 1);
  return answer;
}

}  // namespace schedcheck::conformance
