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
if(BUILD_TESTING)
  find_package(GTest CONFIG REQUIRED)
endif()

# GCC 12 sees an overread, wrongly, in every move of a Boost small_vector. In a unity build it
# takes each source for a header, whose private types could differ from unit to unit.
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-stringop-overread
                    -Wno-subobject-linkage)
include_directories(${PROJECT_SOURCE_DIR})

# Makes one library of a folder's sources, and one test program of the tests beside them.
function(layer name folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  set(tests ${sources})
  list(FILTER tests INCLUDE REGEX "_test\\.cpp$")
  list(FILTER sources EXCLUDE REGEX "(_test|_fuzz|/main)\\.cpp$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
  if(BUILD_TESTING AND tests)
    add_executable(${name}_test ${tests})
    target_compile_options(${name}_test PRIVATE -O0)
    # The linker keeps the first copy of an inline function, which should be an optimised one.
    list(APPEND layers $<TARGET_FILE:${name}>)
    set(layers ${layers} PARENT_SCOPE)
    string(JOIN "," archives ${layers})
    target_link_options(${name}_test PRIVATE "-Wl,--whole-archive,${archives},--no-whole-archive")
    target_link_libraries(${name}_test PRIVATE ${name} GTest::gmock_main rapidcheck)
    add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=300")
  endif()
endfunction()

file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     model/*.yaml model/api/*.yaml model/api/*.json
     reference/*.yaml reference/plugins/*.yaml checker/prover/*.yaml
     conformance/*.yaml corpus/capabilities.json corpus/scenarios/*/*.json corpus/worlds/*.yaml
     cli/*.yaml cli/page/page.* model/scheduler_config/*.json model/scheduler_config/*.yaml)
add_custom_command(
  OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${embedded}"
          -DOUTPUT=${PROJECT_BINARY_DIR}/embedded.cpp -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${embedded} cmake/embed.cmake
  VERBATIM)

layer(model model Boost::headers fmt::fmt nlohmann_json::nlohmann_json Threads::Threads)
target_link_libraries(model PRIVATE PkgConfig::icu PkgConfig::yaml)
target_sources(model PRIVATE ${PROJECT_BINARY_DIR}/embedded.cpp)
set_source_files_properties(${PROJECT_BINARY_DIR}/embedded.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
layer(reference reference model)
# A search spends its time here, in small functions that gain from being inlined across files.
set_target_properties(reference PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(reference PRIVATE $<$<CONFIG:Release>:-O3>)
layer(properties properties reference rapidcheck)
layer(checker checker properties PkgConfig::z3)
layer(conformance conformance checker PkgConfig::httplib)
target_compile_definitions(conformance PRIVATE BOOST_PROCESS_USE_STD_FS)
layer(cli cli conformance CLI11::CLI11 pugixml::pugixml)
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
  add_dependencies(cli_test schedcheck)
  # These two take four minutes, so `./dev verdicts` runs them.
  set_property(TEST checker APPEND PROPERTY ENVIRONMENT
               "GTEST_FILTER=-Prove.RefutesEveryDropped*:Prove.RefutesEachOverlay*")
  add_test(NAME kube-scheduler
           COMMAND sh -c [["$0" conform --kube-bin "$SCHEDCHECK_KUBE_BIN" --known "$1"]]
                   $<TARGET_FILE:schedcheck> corpus/known/kube-scheduler-1.34.3.json
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # On a busy machine the real scheduler can lose the race of N21, and so fail spread-node-delete.
  set_tests_properties(kube-scheduler PROPERTIES RUN_SERIAL ON)
  add_test(NAME cli/conform_rounds
           COMMAND /usr/bin/python3 -B cli/conform_rounds_test.py Quick $<TARGET_FILE:schedcheck>
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  # It runs three API servers at a time, and has short deadlines.
  set_tests_properties(cli/conform_rounds PROPERTIES RUN_SERIAL ON)
  add_executable(api-answers conformance/api/main.cpp)
  target_link_libraries(api-answers PRIVATE reference)
  add_test(NAME conformance/api
           COMMAND /usr/bin/python3 -B conformance/api/differential_test.py $<TARGET_FILE:api-answers> 600
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME bench-counts COMMAND bench-queue-model --threads 2)
  set_tests_properties(bench-counts PROPERTIES PASS_REGULAR_EXPRESSION
                       [["states": 3822180, "transitions": 22270010, "depth": 38, "counterexample": null]])
  add_test(NAME bench-fault COMMAND bench-queue-model --threads 2 --forget-in-flight)
  set_tests_properties(bench-fault PROPERTIES PASS_REGULAR_EXPRESSION [["counterexample": 12}]])
  foreach(inputs large reductions)
    add_test(NAME checker/random_inputs-${inputs}
             COMMAND /usr/bin/python3 -B checker/random_inputs_test.py $<TARGET_FILE:schedcheck> ${inputs}
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endforeach()
  foreach(script checker/verdicts checker/workloads checker/random_plugins
                 conformance/api/rollouts corpus/schemas cli/output cli/page
                 cli/process cli/redaction docs/faults docs/manual)
    add_test(NAME ${script} COMMAND /usr/bin/python3 -B ${script}_test.py $<TARGET_FILE:schedcheck>
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endforeach()
  add_test(NAME cli/configuration
           COMMAND /usr/bin/python3 -B cli/configuration_test.py $<TARGET_FILE:schedcheck>
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  add_test(NAME package COMMAND ${PROJECT_SOURCE_DIR}/cmake/package_test.sh ${PROJECT_BINARY_DIR})
endif()
