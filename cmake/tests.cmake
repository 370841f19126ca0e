# The tests. Each is named by a path, so that `./dev test checker/prover` selects a folder. For each
# test there is a build target, `for-` and the name with `-` for `/`, that builds what it runs.
find_package(GTest CONFIG REQUIRED)

# suite(NAME NEEDS target... COMMAND word...) runs the command in the root of the source tree.
function(suite name)
  cmake_parse_arguments(PARSE_ARGV 1 suite "" "" "NEEDS;COMMAND")
  add_test(NAME ${name} COMMAND ${suite_COMMAND} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  string(REPLACE / - target for-${name})
  add_custom_target(${target} DEPENDS ${suite_NEEDS})
endfunction()

# script(PATH) runs PATH_test.py on the program.
function(script path)
  suite(${path} NEEDS schedcheck
        COMMAND /usr/bin/python3 -B ${path}_test.py $<TARGET_FILE:schedcheck>)
endfunction()

# The C++ tests of one folder are one program, such as `checker_prover_test`.
foreach(layer IN LISTS layers)
  list(APPEND archives $<TARGET_FILE:${layer}>)
  string(JOIN "," linked ${archives})
  file(GLOB_RECURSE folders CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${layer}/*_test.cpp)
  list(TRANSFORM folders REPLACE "/[^/]*$" "")
  list(REMOVE_DUPLICATES folders)
  foreach(folder IN LISTS folders)
    string(MAKE_C_IDENTIFIER ${folder}_test program)
    file(GLOB sources ${folder}/*_test.cpp)
    add_executable(${program} ${sources})
    set_target_properties(${program} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
    target_compile_options(${program} PRIVATE -O0)
    # The linker keeps the first copy of an inline function, which should be an optimised one.
    target_link_options(${program} PRIVATE "-Wl,--whole-archive,${linked},--no-whole-archive")
    target_link_libraries(${program} PRIVATE ${layer} GTest::gmock_main rapidcheck)
    suite(${folder} NEEDS ${program} COMMAND $<TARGET_FILE:${program}>)
    set_tests_properties(${folder} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1 max_success=300")
  endforeach()
endforeach()
add_dependencies(cli_test schedcheck)

# These take about ten minutes, so `./dev verdicts` runs them.
set(skipped Prove.Refutes* Prove.FindsMore* Prove.FollowsTheReleases*
    Planted.FaultsBehindACount* Planted.FaultsOverAnyField*
    Reductions.KeepTheFindingsOfEveryShippedWorld)
if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
  # A sanitizer makes the program ten times as slow, and gains nothing from running the same code on
  # every world, defect and plugin. Other tests run that code on a few.
  list(APPEND skipped ShippedWorlds.HoldOnIdeal* Reductions.KeepThe* Hunt.FindsEveryDefect*
       Prove.ProvesAllPlugins*)
endif()
list(JOIN skipped : skipped)
set_property(TEST checker checker/explore APPEND PROPERTY ENVIRONMENT GTEST_FILTER=-${skipped})

foreach(path checker/verdicts checker/workload_verdicts checker/release_verdicts
             checker/random_plugins checker/random_repairs checker/repair checker/invariants
             checker/random_findings conformance/verify/verify
             conformance/api/rollouts conformance/api/explain cli/explain cli/report/findings
             corpus/schemas model/scheduler_config/differential
             cli/output_folder cli/report/page
             cli/process cli/redaction/redaction docs/faults docs/manual)
  script(${path})
endforeach()
foreach(inputs large reductions)
  suite(checker/random_inputs/${inputs} NEEDS schedcheck COMMAND
        /usr/bin/python3 -B checker/random_inputs_test.py $<TARGET_FILE:schedcheck> ${inputs})
endforeach()
suite(conformance/targets/matrix COMMAND /usr/bin/python3 -B conformance/targets/matrix_test.py)
suite(cmake/layers COMMAND /usr/bin/python3 -B cmake/layers_test.py)
suite(cmake/package NEEDS schedcheck COMMAND cmake/package_test.sh ${PROJECT_BINARY_DIR})

# `./dev` runs the Go tests itself, since it provides the Go toolchain.
add_custom_target(for-conformance-go DEPENDS schedcheck)

suite(checker/bench/counts NEEDS bench-queue-model
      COMMAND $<TARGET_FILE:bench-queue-model> --threads 2)
set_tests_properties(checker/bench/counts PROPERTIES PASS_REGULAR_EXPRESSION
                     [["states": 3822180, "transitions": 22270010, "depth": 38, "counterexample": null]])
suite(checker/bench/fault NEEDS bench-queue-model
      COMMAND $<TARGET_FILE:bench-queue-model> --threads 2 --forget-in-flight)
set_tests_properties(checker/bench/fault PROPERTIES PASS_REGULAR_EXPRESSION [["counterexample": 12}]])

add_executable(hint-rates conformance/differential/main.cpp)
target_link_libraries(hint-rates PRIVATE conformance)

add_executable(api-answers conformance/api/main.cpp)
target_link_libraries(api-answers PRIVATE reference)
suite(conformance/api/differential NEEDS api-answers COMMAND
      /usr/bin/python3 -B conformance/api/differential_test.py $<TARGET_FILE:api-answers> 600)

suite(corpus/kube-scheduler NEEDS schedcheck
      COMMAND sh -c [["$0" conform --kube-bin "$SCHEDCHECK_KUBE_BIN" --known "$1"]]
              $<TARGET_FILE:schedcheck> corpus/known/kube-scheduler-1.37.3.json)
suite(conformance/live/slow_schedulers NEEDS schedcheck
      COMMAND /usr/bin/python3 -B conformance/live/slow_schedulers_test.py Quick $<TARGET_FILE:schedcheck>)
script(conformance/live/other_schedulers)
# On a busy machine the real scheduler can lose the race of N21, and so fail spread-node-delete.
# The other two run several API servers at a time, and have short deadlines.
set_tests_properties(corpus/kube-scheduler conformance/live/slow_schedulers
                     conformance/live/other_schedulers PROPERTIES RUN_SERIAL ON)

# The longest suites start first, so that no core is idle at the end.
set_tests_properties(checker checker/explore PROPERTIES COST 1000)

# These repeat the code of other suites on many or on large inputs, or package the program.
if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
  set_tests_properties(checker/random_inputs/large checker/random_plugins checker/random_repairs
                       checker/bench/counts conformance/verify/verify docs/manual cmake/package
                       PROPERTIES DISABLED ON)
endif()
