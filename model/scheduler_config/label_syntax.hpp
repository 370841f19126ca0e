// The forms that Kubernetes allows for the key and the value of a label.
#pragma once

#include <string_view>

namespace schedcheck::scheduler_config {

/// The form of a label's key, and of the name of a resource.
bool isQualifiedName(std::string_view text);
bool isLabelValue(std::string_view text);

}  // namespace schedcheck::scheduler_config
