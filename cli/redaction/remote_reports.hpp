// Redacts the report of a run in which another process was given whole objects. A Go plugin has no
// text that could be analysed, so what it reads is found by experiment, as in delta debugging: a
// value counts as read if the scenario has a different result without it.
#pragma once

#include <span>

#include "cli/redaction/unread_texts.hpp"
#include "cli/report/report.hpp"
#include "conformance/remote/plugins.hpp"

namespace schedcheck::redaction {

/// Redacts the report of `check --adapter`. `unread` holds the unread values of its input.
void redactReport(CheckReport& report, UnreadTexts unread, std::span<const Release> releases,
                  const conformance::RemotePlugins& remote, const search::Limits& limits);

/// Redacts a result of `replay --adapter`, which was obtained on one of the releases.
void redactReport(ReplayResult& result, const Scenario& scenario, std::span<const Release> releases,
                  const conformance::RemotePlugins& remote);

/// Redacts a result of `conform`. No experiment is made: a field counts as read if an in-tree
/// plugin or one of the case's own plugins reads it.
void redactReport(conformance::CaseResult& result);

}  // namespace schedcheck::redaction
