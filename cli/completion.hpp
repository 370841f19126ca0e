// Shell completion and the man page. Both are generated from the declarations of the flags.
#pragma once

#include <string>
#include <vector>

namespace schedcheck {

struct CommandHelp {
  struct Flag {
    /// The name without its dashes.
    std::string name;
    std::string help;
    bool takesValue = false;
  };

  std::string name;
  std::string purpose;
  std::string examples;
  std::vector<Flag> flags;
};

/// `shell` is "bash", "zsh" or "fish".
std::string completionOf(const std::vector<CommandHelp>& all, const std::string& shell);
std::string manPageOf(const std::vector<CommandHelp>& all);

}  // namespace schedcheck
