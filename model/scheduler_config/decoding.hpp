// kube-scheduler's strict decoding of its configuration: every field must be known, and every value
// must have its field's type.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>

#include "model/scheduler_config/dialect.hpp"

namespace schedcheck::scheduler_config {

/// The type of each field, by name. The type "any" accepts every value.
using Fields = std::map<std::string, std::string>;

/// Fails unless the mapping has only these fields, with values of their types at every level.
void requireFields(const Document& mapping, const Fields& fields, const Dialect& dialect);

// These read a field that has passed `requireFields`. As in Go, an absent field is zero.
std::int64_t integerOf(const Document& field);
double secondsOf(const Document& duration);

/// Fails if the field is given, and is out of the range.
void requireWithin(const Document& field, std::int64_t least,
                   std::int64_t most = std::numeric_limits<std::int64_t>::max());

}  // namespace schedcheck::scheduler_config
