# ksplit_target(TARGET [PROGRAM EXECUTABLE_TARGET] [ARGS ARG...] [OPTIONS FLAG...])
#
# Splits the target's kernels before it compiles. docs/cmake.md is the manual,
# and lib/driver/BuildStep.h describes the step's folder.
include_guard(GLOBAL)
cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

option(KSPLIT_ENABLE "Split CUDA kernels with ksplit" ON)

function(ksplit_target target)
  cmake_parse_arguments(PARSE_ARGV 1 given "" PROGRAM "ARGS;OPTIONS")
  if(NOT TARGET ${target} OR DEFINED given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: ksplit_target(TARGET [PROGRAM EXECUTABLE_TARGET] "
      "[ARGS ARG...] [OPTIONS FLAG...]), after the target is made")
  endif()
  if(NOT KSPLIT_ENABLE)
    return()
  endif()
  if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles" OR
     NOT CMAKE_CUDA_COMPILER_ID STREQUAL "NVIDIA")
    message(FATAL_ERROR "ksplit_target needs the CUDA language with nvcc, and Ninja "
      "or Makefiles. -DKSPLIT_ENABLE=OFF builds without ksplit.")
  endif()
  get_target_property(directory ${target} SOURCE_DIR)
  if(NOT directory STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    message(FATAL_ERROR "Call ksplit_target(${target}) in ${directory}, which makes the target.")
  endif()
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS ON
    KSPLIT_PROGRAM "${given_PROGRAM}" KSPLIT_ARGS "${given_ARGS}"
    KSPLIT_OPTIONS "${given_OPTIONS}")
  # By then the target has all its sources, and its own launcher.
  cmake_language(EVAL CODE "cmake_language(DEFER CALL _ksplit_finish [[${target}]])")
endfunction()

function(_ksplit_finish target)
  file(REAL_PATH "${CMAKE_SOURCE_DIR}" root)
  file(REAL_PATH "${CMAKE_CURRENT_BINARY_DIR}" folder)
  string(APPEND folder "/ksplit/${target}")
  set(objects ${target})
  get_property(has_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(has_configurations)
    string(APPEND folder "/$<CONFIG>")
    string(APPEND objects ".dir/$<CONFIG>")
  endif()
  get_target_property(options ${target} KSPLIT_OPTIONS)
  set(common "${root}" --root "${root}" -p "${CMAKE_BINARY_DIR}" --target ${objects} ${options})
  _ksplit_add_step(${target} "${root}" "${folder}" ${common})
  _ksplit_add_checks(${target} "${root}" ${common})
endfunction()

function(_ksplit_add_step target root folder)
  set(names "")
  set(inputs "")
  set(stamps "${folder}/stamps/others.h")
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "\\$<|>$")
  foreach(source IN LISTS sources)
    get_source_file_property(path "${source}" LOCATION)
    get_source_file_property(language "${source}" LANGUAGE)
    get_source_file_property(is_generated "${source}" GENERATED)
    if(is_generated)
      list(APPEND inputs "${path}")
    endif()
    if(language STREQUAL "CUDA")
      file(REAL_PATH "${path}" path)
      string(MD5 name "${path}")
      string(APPEND names "${name}\n")
      list(APPEND stamps "${folder}/stamps/${name}.h")
    endif()
  endforeach()
  list(REMOVE_DUPLICATES stamps)
  file(GENERATE OUTPUT "${folder}/stamped" CONTENT "${names}")
  add_custom_command(OUTPUT "${folder}/done" BYPRODUCTS ${stamps}
    COMMAND KSplit::ksplit split ${ARGN} --build-step "${folder}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${folder}/done"
    DEPENDS KSplit::ksplit "${CMAKE_BINARY_DIR}/compile_commands.json"
            "${folder}/stamped" ${inputs}
    DEPFILE "${folder}/inputs.d"
    COMMENT "Splitting the kernels of ${target}" VERBATIM)
  target_sources(${target} PRIVATE "${folder}/done")

  get_property(launcher TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER)
  set_property(TARGET ${target} PROPERTY CUDA_COMPILER_LAUNCHER
    $<TARGET_FILE:KSplit::ksplit> "--prepared=${folder}" "--root=${root}" ${launcher})
endfunction()

# validate and tune configure a copy of the project, with this build's settings.
function(_ksplit_write_settings file)
  set(text "")
  get_cmake_property(names CACHE_VARIABLES)
  list(FILTER names EXCLUDE REGEX
    "^(KSPLIT_ENABLE|CMAKE_CUDA_COMPILER(_LAUNCHER)?|CMAKE_CONFIGURATION_TYPES)$")
  foreach(name IN LISTS names)
    get_property(type CACHE "${name}" PROPERTY TYPE)
    string(FIND "$CACHE{${name}}" "${CMAKE_BINARY_DIR}" in_this_build)
    if(NOT type MATCHES "INTERNAL|STATIC" AND in_this_build EQUAL -1)
      string(REPLACE UNINITIALIZED STRING type ${type})
      string(APPEND text "set([==[${name}]==] [==[$CACHE{${name}}]==] CACHE ${type} \"\")\n")
    endif()
  endforeach()
  file(WRITE "${file}" "${text}")
endfunction()

function(_ksplit_shell_words result)
  list(TRANSFORM ARGN REPLACE "'" "'\\\\''" OUTPUT_VARIABLE words)
  list(TRANSFORM words REPLACE ".+" "'\\0'")
  list(JOIN words " " words)
  set(${result} "${words}" PARENT_SCOPE)
endfunction()

function(_ksplit_add_checks target root)
  get_target_property(program ${target} KSPLIT_PROGRAM)
  get_target_property(type ${target} TYPE)
  if(NOT program AND NOT type STREQUAL "EXECUTABLE")
    return()
  elseif(NOT program)
    set(program ${target})
  endif()
  set(settings "${CMAKE_CURRENT_BINARY_DIR}/ksplit/${target}/settings.cmake")
  _ksplit_write_settings("${settings}")
  set(inner ksplit-build)
  _ksplit_shell_words(configure "${CMAKE_COMMAND}" -S . -B ${inner} -G "${CMAKE_GENERATOR}"
    -C "${settings}" -DKSPLIT_ENABLE=OFF)
  _ksplit_shell_words(build "${CMAKE_COMMAND}" --build ${inner} --parallel
    "$<IF:$<BOOL:$<CONFIG>>,--config=$<CONFIG>,--parallel>" --target ${program})
  get_target_property(arguments ${target} KSPLIT_ARGS)
  _ksplit_shell_words(run
    "${inner}/$<PATH:RELATIVE_PATH,$<TARGET_FILE:${program}>,${CMAKE_BINARY_DIR}>" ${arguments})
  set(how ${ARGN} --build "${configure} && ${build}" --run "${run}")
  foreach(command validate tune)
    add_custom_target(${target}-${command} COMMAND KSplit::ksplit ${command} ${how}
      WORKING_DIRECTORY "${root}" USES_TERMINAL VERBATIM)
  endforeach()
  add_test(NAME ${target}-validate COMMAND KSplit::ksplit validate ${how}
    WORKING_DIRECTORY "${root}")
  set_tests_properties(${target}-validate PROPERTIES SKIP_RETURN_CODE 3 RUN_SERIAL ON)
endfunction()

cmake_policy(POP)
