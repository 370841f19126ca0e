// Redacts the report of a run in which another process was shown whole objects. Nothing says what a
// Go plugin reads, so that is found by experiment: a value is read if the scenario goes another way
// without it.
#pragma once

#include <span>

#include "cli/redaction/unread_texts.hpp"
#include "cli/report/report.hpp"
#include "conformance/remote/plugins.hpp"

namespace schedcheck::redaction {

/// For `check --adapter`. `unread` is that of the input.
void redactReport(CheckReport& report, UnreadTexts unread, std::span<const Release> releases,
                  const conformance::RemotePlugins& remote, const search::Limits& limits);

/// For `replay --adapter`. The result is of one of the releases.
void redactReport(ReplayResult& result, const Scenario& scenario, std::span<const Release> releases,
                  const conformance::RemotePlugins& remote);

/// For `conform`, where a field counts as read if an in-tree plugin or one of the case's reads it.
void redactReport(conformance::CaseResult& result);

}  // namespace schedcheck::redaction
