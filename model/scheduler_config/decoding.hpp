// kube-scheduler's strict decoding: every field is known, and every value has its field's type.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <string>

#include "model/scheduler_config/dialect.hpp"

namespace schedcheck::scheduler_config {

/// The type of each field. "any" takes every value.
using Fields = std::map<std::string, std::string>;

/// Fails unless the mapping has only these fields, with values of their types at every level.
void requireFields(const Document& mapping, const Fields& fields, const Dialect& dialect);

// These read a field that has been decoded. As in Go, an absent one is zero.
std::int64_t integerOf(const Document& field);
double secondsOf(const Document& duration);
bool isTrue(const Document& field);

/// Fails with the field's name, if it has one, before the cause.
[[noreturn]] void refuse(const Document& field, const std::string& cause);

/// Fails if the field is given, and is out of the range.
void requireWithin(const Document& field, std::int64_t least,
                   std::int64_t most = std::numeric_limits<std::int64_t>::max());

}  // namespace schedcheck::scheduler_config
