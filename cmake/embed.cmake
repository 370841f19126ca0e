# Writes OUTPUT, a C++ source that holds the text of FILES (paths relative to ROOT).
set(rows "")
foreach(file IN LISTS FILES)
  file(READ "${ROOT}/${file}" text)
  string(APPEND rows "      {\"${file}\", R\"embedded(${text})embedded\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"support/embedded.hpp\"

using namespace std::string_view_literals;

std::span<const schedcheck::EmbeddedFile> schedcheck::embeddedFiles() {
  static constexpr EmbeddedFile files[] = {
${rows}  };
  return files;
}
")
