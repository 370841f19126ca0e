cmake_minimum_required(VERSION 3.25)
project(schedcheck VERSION 0.1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Assertions stay on in every build: a checker that is wrong in silence is worse than a slow one.
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(CTest)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(rapidcheck CONFIG REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(yaml REQUIRED IMPORTED_TARGET yaml-0.1)
pkg_check_modules(z3 REQUIRED IMPORTED_TARGET z3)

# GCC 12 wrongly sees an overread in every move of a Boost small_vector, and at -O3 an overlap in
# `"a" + std::string()`. In a unity build it takes each source for a header, whose private types
# could differ from unit to unit.
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-stringop-overread
                    -Wno-restrict -Wno-subobject-linkage)
include_directories(${PROJECT_SOURCE_DIR})

# Makes one library of the sources in a top-level folder and below it. A unity build compiles each
# folder as one unit, so private names have to be unique within a folder only.
function(layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "(_test|_fuzz|/main)\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set(layers ${layers} ${name} PARENT_SCOPE)
endfunction()

file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     model/*/*.yaml model/*/*.json
     reference/framework/*.yaml reference/plugins/*.yaml reference/plugins/in_tree/*.yaml
     reference/releases/*.yaml reference/releases/data/*.yaml
     checker/prover/*.yaml checker/repair/*.yaml checker/repair/*.txt
     conformance/adapter/*.yaml conformance/differential/*.yaml conformance/targets/*/*.yaml
     corpus/capabilities.json corpus/scenarios/*/*.json corpus/worlds/*.yaml
     cli/*.yaml cli/report/page/page.* cli/report/page/cases.html)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded}"
          -DOUTPUT=${PROJECT_BINARY_DIR}/embedded.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded} cmake/embed.cmake
  VERBATIM)

layer(support Boost::headers fmt::fmt Threads::Threads)
target_sources(support PRIVATE ${PROJECT_BINARY_DIR}/embedded.cpp)
layer(model support nlohmann_json::nlohmann_json)
target_link_libraries(model PRIVATE PkgConfig::icu PkgConfig::yaml)
layer(reference model)
layer(properties reference rapidcheck)
layer(checker properties PkgConfig::z3)
# A search spends its time in these, in small functions that gain from being inlined.
foreach(hot model reference properties checker)
  target_compile_options(${hot} PRIVATE $<$<CONFIG:Release>:-O3>)
endforeach()
layer(conformance checker PkgConfig::httplib)
target_compile_definitions(conformance PRIVATE BOOST_PROCESS_USE_STD_FS)
layer(cli conformance CLI11::CLI11 pugixml::pugixml)
target_compile_definitions(cli PUBLIC SCHEDCHECK_VERSION="${PROJECT_VERSION}")

add_executable(schedcheck cli/main.cpp)
target_link_libraries(schedcheck PRIVATE cli)
# A large input spends a quarter of its time in glibc's allocator. The sanitizers bring their own.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
  target_link_libraries(schedcheck PRIVATE PkgConfig::jemalloc)
  target_compile_definitions(schedcheck PRIVATE SCHEDCHECK_JEMALLOC)
endif()
add_executable(bench-queue-model checker/bench/main.cpp)
target_link_libraries(bench-queue-model PRIVATE checker CLI11::CLI11)

# Every build compiles the fuzzer, so that it cannot rot. Only the `fuzz` preset can link it.
add_library(readers-fuzz-code OBJECT cli/fuzz/readers_fuzz.cpp)
target_link_libraries(readers-fuzz-code PUBLIC conformance)
if(CMAKE_CXX_FLAGS MATCHES "fuzzer-no-link")
  add_executable(readers-fuzz)
  target_link_libraries(readers-fuzz PRIVATE readers-fuzz-code -fsanitize=fuzzer)
endif()

include(cmake/package.cmake)

if(BUILD_TESTING)
  include(cmake/tests.cmake)
endif()
