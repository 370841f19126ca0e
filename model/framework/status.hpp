// The extension points of the scheduling framework, and the Status that a plugin returns at them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "support/symbol.hpp"

namespace schedcheck {

enum class ExtensionPoint : std::uint8_t {
  PreEnqueue,
  QueueSort,
  PreFilter,
  Filter,
  PostFilter,
  Reserve,
  Permit,
  PreBind,
  Bind,
  /// The PreFilterExtensions AddPod and RemovePod.
  Extension,
};

/// The extension points that a configuration can name, in the order of ExtensionPoint.
constexpr std::array<const char*, 9> pointNames{"preEnqueue", "queueSort",  "preFilter",
                                                "filter",     "postFilter", "reserve",
                                                "permit",     "preBind",    "bind"};

/// Upstream's framework.Code. Unresolvable is short for UnschedulableAndUnresolvable.
enum class Code : std::uint8_t { Success, Error, Unschedulable, Unresolvable, Wait, Skip, Pending };

constexpr std::array<const char*, 7> codeNames{
    "Success", "Error", "Unschedulable", "UnschedulableAndUnresolvable", "Wait", "Skip", "Pending"};

constexpr const char* nameOf(Code code) {
  return codeNames.at(static_cast<std::size_t>(code));
}

constexpr const char* nameOf(ExtensionPoint point) {
  return point == ExtensionPoint::Extension ? "addPod/removePod"
                                            : pointNames.at(static_cast<std::size_t>(point));
}

constexpr bool isRejection(Code code) {
  return code == Code::Unschedulable || code == Code::Unresolvable || code == Code::Pending;
}

struct Status {
  Code code = Code::Success;
  /// The name of the rule in a plugin file that returned this status.
  Symbol rule;
  /// The timeout, if the code is Wait.
  std::uint16_t seconds = 0;

  bool ok() const { return code == Code::Success; }
};

}  // namespace schedcheck
