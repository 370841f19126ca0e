// The CEL selectors of DeviceClasses and ResourceClaims. Only conjunctions of two tests are
// understood: `device.driver == 'name'`, and `device.attributes['domain'].name == LITERAL`.
#pragma once

#include <optional>
#include <vector>

#include "model/data/value.hpp"

namespace schedcheck {

struct DeviceTest {
  /// The attribute's domain and name. Both are empty for a test of the driver.
  Symbol domain;
  Symbol name;
  Value wanted;
};

/// Returns the tests of a selector, or nothing if it is not understood.
const std::optional<std::vector<DeviceTest>>& parseDeviceSelector(Symbol expression);

/// Returns "match" or "mismatch", "error" if the device lacks an attribute, or "unsupported".
Symbol evaluateDeviceSelector(Symbol expression, Symbol driver, const Value& attributes);

}  // namespace schedcheck
