// What a real API server is sure to accept.
#pragma once

#include "model/api_server/change.hpp"
#include "model/api_server/formats.hpp"

namespace schedcheck {

/// Whether a real API server is sure to create exactly this pod, node or namespace. It errs
/// towards no: fields whose rules the model lacks, such as volumes, rule a manifest out.
bool passesRealValidation(const Object& object);

/// The same for any change, given a portable object. It rules out a resize.
bool passesRealValidation(const Change& change);

}  // namespace schedcheck
