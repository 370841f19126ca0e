#include "cli/completion.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "cli/report/report.hpp"
#include "support/algorithm.hpp"

namespace schedcheck {
namespace {

/// The arms of a shell's `case`, which set `flags` for each command.
std::string flagsByCommand(const std::vector<CommandHelp>& all) {
  std::string arms;
  for (const CommandHelp& command : all) {
    const auto names = mapToVector(command.flags, [](const auto& one) { return "--" + one.name; });
    arms += fmt::format("    {}) flags='{}' ;;\n", command.name, join(names, " "));
  }
  return arms;
}

std::string quotedForFish(const std::string& text) {
  return "'" + boost::replace_all_copy(boost::replace_all_copy(text, "\\", "\\\\"), "'", "\\'") +
         "'";
}

std::string fishCompletion(const std::vector<CommandHelp>& all) {
  std::string script;
  for (const CommandHelp& command : all) {
    script += fmt::format("complete -c schedcheck -n __fish_use_subcommand -f -a {} -d {}\n",
                          command.name, quotedForFish(command.purpose));
    for (const auto& [name, help, takesValue] : command.flags) {
      script +=
          fmt::format("complete -c schedcheck -n '__fish_seen_subcommand_from {}' -l {}{} -d {}\n",
                      command.name, name, takesValue ? " -r" : "", quotedForFish(help));
    }
  }
  return script;
}

std::string roff(const std::string& text) {
  return boost::replace_all_copy(boost::replace_all_copy(text, "\\", "\\e"), "-", "\\-");
}

}  // namespace

std::string completionOf(const std::vector<CommandHelp>& all, const std::string& shell) {
  if (shell == "fish") return fishCompletion(all);
  const char* bash = R"(_schedcheck() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} flags=
  case ${{COMP_WORDS[1]}} in
{1}  esac
  COMPREPLY=()
  if ((COMP_CWORD == 1)); then
    mapfile -t COMPREPLY < <(compgen -W '{0}' -- "$word")
  elif [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$word")
  fi
}}
complete -o default -F _schedcheck schedcheck
)";
  const char* zsh = R"(#compdef schedcheck
local flags=
  case $words[2] in
{1}  esac
if ((CURRENT == 2)); then
  compadd -- {0}
elif [[ $PREFIX == -* ]]; then
  compadd -- ${{=flags}}
else
  _files
fi
)";
  return fmt::format(fmt::runtime(shell == "bash" ? bash : zsh),
                     join(mapToVector(all, &CommandHelp::name), " "), flagsByCommand(all));
}

std::string manPageOf(const std::vector<CommandHelp>& all) {
  std::string page = fmt::format(R"(.TH SCHEDCHECK 1 "" "schedcheck {}"
.SH NAME
schedcheck \- find out why pods are pending, and whether they can get stuck
.SH SYNOPSIS
.B schedcheck
.I command
.RI [ flags ]
.RI [ paths ]
.SH COMMANDS
)",
                                 programVersion);
  for (const CommandHelp& command : all) {
    page += fmt::format(".SS {}\n{}.\n", command.name, roff(command.purpose));
    for (const auto& [name, help, takesValue] : command.flags)
      page += fmt::format(".TP\n\\fB\\-\\-{}\\fR{}\n{}.\n", roff(name),
                          takesValue ? " \\fIvalue\\fR" : "", roff(help));
    page += ".PP\n.nf\n" + roff(command.examples) + ".fi\n";
  }
  return page + R"(.SH EXIT STATUS
0 if the check holds, 1 if it is violated, 2 for bad usage or input, and 3 if it is inconclusive.
.SH SEE ALSO
The manual, which starts at
.IR /usr/share/doc/schedcheck/README.md .
)";
}

}  // namespace schedcheck
