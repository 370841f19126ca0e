// What the scheduler and its plugins may get from the API server.
#pragma once

#include <cstddef>
#include <cstdint>

namespace schedcheck {

/// The outcomes of a call to the API server. With ReplyLost, the call takes effect but reports a
/// failure.
enum class CallOutcome : std::uint8_t { Succeeds, Fails, ReplyLost };
constexpr std::size_t callOutcomes = 3;

}  // namespace schedcheck
