// Data files of the source tree that are compiled into the program (see cmake/embed.cmake).
#pragma once

#include <span>
#include <string_view>

namespace schedcheck {

struct EmbeddedFile {
  std::string_view path;
  std::string_view text;
};

std::span<const EmbeddedFile> embeddedFiles();

}  // namespace schedcheck
