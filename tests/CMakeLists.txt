find_package(GTest REQUIRED)
find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
find_program(KSPLIT_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR} REQUIRED)
include(GoogleTest)

set(inputs ${PROJECT_SOURCE_DIR}/test-inputs)
set(program $<TARGET_FILE:ksplit>)
set(environment KSPLIT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)

file(GLOB sources CONFIGURE_DEPENDS executor/*.cpp)
add_library(ksplit-executor STATIC ${sources})
target_include_directories(ksplit-executor PUBLIC executor)
target_link_libraries(ksplit-executor PUBLIC ksplit-settings)
# The differential tests link it with g++.
set_target_properties(ksplit-executor PROPERTIES POSITION_INDEPENDENT_CODE ON
  UNITY_BUILD OFF)

function(ksplit_add_unit_tests target folder library)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(${target} ${sources})
  target_link_libraries(${target} PRIVATE ${library} GTest::gmock_main)
  target_precompile_headers(${target} PRIVATE <gmock/gmock.h> ${ARGN})
  # Optimizing a test takes longer than running it.
  target_compile_options(${target} PRIVATE -O0)
  gtest_discover_tests(${target} TEST_PREFIX unit/ DISCOVERY_MODE PRE_TEST
    PROPERTIES LABELS unit ENVIRONMENT ${environment})
endfunction()

ksplit_add_unit_tests(ksplit-unit-tests unit ksplit-driver
  ${KSPLIT_COMMON_HEADERS})
# A program of its own, as the executor defines CUDA's macros.
ksplit_add_unit_tests(ksplit-runtime-tests unit/runtime ksplit-executor)
# Each file decides what stream 0 means, and the linter has other rules there.
set_target_properties(ksplit-runtime-tests PROPERTIES UNITY_BUILD OFF)

function(ksplit_add_test label name)
  add_test(NAME ${label}/${name} COMMAND ${ARGN})
  set_tests_properties(${label}/${name} PROPERTIES
    LABELS ${label} ENVIRONMENT ${environment} SKIP_RETURN_CODE 77)
endfunction()

set(lit ${KSPLIT_LIT} --verbose --param build=${PROJECT_BINARY_DIR}
    --param llvm=${LLVM_TOOLS_BINARY_DIR})
file(GLOB files CONFIGURE_DEPENDS cli/*.test ${inputs}/hazards/*.cu)
foreach(file ${files})
  cmake_path(GET file STEM name)
  cmake_path(GET file PARENT_PATH folder)
  cmake_path(GET folder FILENAME label)
  ksplit_add_test(${label} ${name} ${lit} ${file})
endforeach()

set(compare Python3::Interpreter
    ${CMAKE_CURRENT_SOURCE_DIR}/differential/compare.py
    --library $<TARGET_FILE:ksplit-executor> ${program})
file(GLOB files CONFIGURE_DEPENDS ${inputs}/cuts/*.cu)
foreach(file ${files})
  cmake_path(GET file STEM name)
  ksplit_add_test(differential ${name} ${compare} ${file})
endforeach()
ksplit_add_test(differential cell_model ${compare}
  ${inputs}/examples/cell_model.cu --args "300 overlap" --may-carry-nothing)
ksplit_add_test(differential modes ${compare}
  ${inputs}/examples/modes.cu --may-carry-nothing)
ksplit_add_test(differential arm_chain ${compare}
  ${inputs}/examples/arm_chain.cu --args 700)
ksplit_add_test(differential selectors ${compare}
  ${inputs}/dispatch/selectors.cu --may-carry-nothing)
ksplit_add_test(differential order_ladder ${compare}
  ${inputs}/dispatch/order_ladder.cu --args "4 4096" --may-carry-nothing)
ksplit_add_test(differential two_species ${compare}
  ${inputs}/dispatch/two_species.cu --args 700 --may-carry-nothing
  "--flags=--plan '${inputs}/dispatch/two_species.yaml'")
ksplit_add_test(differential materials ${compare}
  ${inputs}/examples/materials.cu --may-carry-nothing)
ksplit_add_test(differential large_arrays ${compare}
  ${inputs}/examples/large_arrays.cu)
ksplit_add_test(differential wide_blocks ${compare}
  ${inputs}/examples/wide_blocks.cu)
ksplit_add_test(differential capped ${compare} ${inputs}/modern/capped.cu
  --root ${inputs} --may-carry-nothing "--flags=--max-registers 40")
ksplit_add_test(differential long_running ${compare}
  ${inputs}/examples/long_running.cu
  "--flags=--slice-iterations 7 --slice-blocks 2")
ksplit_add_test(differential linked ${compare}
  ${inputs}/linked/near.cu ${inputs}/linked/far.cu --root ${inputs})
set(copied main.cu geometry.cu high.cu low.cu series.cu)
list(TRANSFORM copied PREPEND ${inputs}/copied/)
ksplit_add_test(differential copied ${compare} ${copied} --root ${inputs}
  "--flags=--plan '${inputs}/copied/copied.yaml'")
ksplit_add_test(differential settings ${compare} ${inputs}/plans/settings.cu
  "--flags=--plan '${inputs}/plans/settings.yaml'")
foreach(name tables unrolling)
  ksplit_add_test(differential ${name} ${compare} ${inputs}/plans/${name}.cu
    --root ${inputs} "--flags=--plan '${inputs}/plans/${name}.yaml'")
endforeach()
ksplit_add_test(differential namesakes ${compare} ${inputs}/plans/namesakes.cu
  --root ${inputs} "--flags=--plan '${inputs}/plans/namesakes.yaml'")
ksplit_add_test(differential assumed ${compare} ${inputs}/plans/assumed.cu
  --root ${inputs} "--flags=--plan '${inputs}/plans/assumed.yaml'")
ksplit_add_test(differential fed_later ${compare} ${inputs}/plans/fed_later.cu
  --root ${inputs} "--flags=--plan '${inputs}/plans/fed_later.yaml'")
ksplit_add_test(differential common_arrays ${compare}
  ${inputs}/plans/common_arrays.cu --root ${inputs} --may-carry-nothing
  "--flags=--plan '${inputs}/plans/common_arrays.yaml'")
foreach(kind turns check)
  ksplit_add_test(differential sabotage-${kind} ${compare}
    ${inputs}/cuts/teams.cu --sabotage ${kind})
endforeach()
foreach(name open_loops counted_loops shared)
  ksplit_add_test(differential sliced-${name} ${compare}
    ${inputs}/cuts/${name}.cu "--flags=--slice-iterations 2")
endforeach()
foreach(kind save lane frame)
  ksplit_add_test(differential sabotage-${kind} ${compare}
    ${inputs}/cuts/carried.cu --sabotage ${kind})
endforeach()

ksplit_add_test(differential random Python3::Interpreter
  ${CMAKE_CURRENT_SOURCE_DIR}/differential/hunt.py ${program}
  --library $<TARGET_FILE:ksplit-executor> --count 100 --jobs 1)

ksplit_add_test(differential random-teams Python3::Interpreter
  ${CMAKE_CURRENT_SOURCE_DIR}/differential/hunt.py ${program} --teams
  --library $<TARGET_FILE:ksplit-executor> --count 50 --jobs 1)

ksplit_add_test(differential random-callables Python3::Interpreter
  ${CMAKE_CURRENT_SOURCE_DIR}/differential/hunt.py ${program} --callables
  --library $<TARGET_FILE:ksplit-executor> --count 20 --jobs 1)

set(expected Python3::Interpreter
    ${CMAKE_CURRENT_SOURCE_DIR}/expected/outputs.py ${program})
file(GLOB files CONFIGURE_DEPENDS expected/*/*.diff)
foreach(file ${files})
  cmake_path(GET file STEM name)
  ksplit_add_test(expected ${name} ${expected} ${file})
endforeach()

foreach(name review page)
  ksplit_add_test(preview ${name} Python3::Interpreter
    ${CMAKE_CURRENT_SOURCE_DIR}/preview/${name}.py ${program})
endforeach()
file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(file ${PROJECT_SOURCE_DIR}/README.md ${files})
  cmake_path(GET file STEM name)
  ksplit_add_test(docs ${name} Python3::Interpreter
    ${CMAKE_CURRENT_SOURCE_DIR}/docs/manual.py ${program} ${file})
endforeach()

# The longest start first, so that none is left to run alone at the end.
set_tests_properties(cli/cmake_ninja cli/fetch_content cli/in_place
  differential/random docs/recipes docs/trees docs/tuning docs/tutorial
  PROPERTIES COST 100)

ksplit_add_test(gpu all Python3::Interpreter
  ${CMAKE_CURRENT_SOURCE_DIR}/gpu/run.py ${program})
set_tests_properties(gpu/all PROPERTIES RUN_SERIAL ON)
