// A helper for tests that expect an InputError.
#pragma once

#include "support/error.hpp"

namespace schedcheck {

/// Returns the message of the InputError that the action throws, or "accepted" if it throws none.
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
