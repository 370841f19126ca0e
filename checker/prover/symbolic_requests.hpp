// The symbolic twin of podRequests.
#pragma once

#include "checker/prover/symbolic_value.hpp"

namespace schedcheck::prover {

Sym podRequests(Values& values, const Sym& pod);

}  // namespace schedcheck::prover
