// The report of `explain`, as text, as JSON and as a page.
#pragma once

#include "checker/explain/explain.hpp"
#include "cli/report/report.hpp"

namespace schedcheck {

std::string toText(const ExplainReport& report, const TextOptions& options);
Value toValue(const ExplainReport& report);
std::string toHtml(const ExplainReport& report, const TextOptions& options);

}  // namespace schedcheck
