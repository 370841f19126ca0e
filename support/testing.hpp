// For the tests of any folder that expect bad input to be refused.
#pragma once

#include "support/error.hpp"

namespace schedcheck {

/// The message that the action is refused with, or "accepted".
template <class Action>
std::string refusalOf(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

}  // namespace schedcheck
