cmake_minimum_required(VERSION 3.25)
project(ksplit VERSION 0.1.0 LANGUAGES C CXX)

# In another project, by FetchContent or add_subdirectory.
if(NOT PROJECT_IS_TOP_LEVEL)
  include(tools/cmake/KSplit.cmake)
  if(NOT KSPLIT_ENABLE)
    return()
  endif()
endif()

option(KSPLIT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(KSPLIT_WARNINGS_AS_ERRORS "Fail the build on a warning" OFF)
option(KSPLIT_UNITY_BUILD "Compile several files at once" ON)
option(KSPLIT_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of a file's time goes to LLVM's headers, so a few files share one pass.
set(CMAKE_UNITY_BUILD ${KSPLIT_UNITY_BUILD})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 10)
# A generator expression keeps configurations from adding their folders.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/bin>)

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(spdlog REQUIRED)
find_package(Threads REQUIRED)

# Clang and LLVM are linked statically, so that the package needs neither.
function(ksplit_find_archives result)
  foreach(name ${ARGN})
    find_library(${name}_ARCHIVE lib${name}.a HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
    list(APPEND archives ${${name}_ARCHIVE})
  endforeach()
  list(JOIN archives "," archives)
  set(${result} "$<LINK_GROUP:RESCAN,${archives}>" PARENT_SCOPE)
endfunction()

# Precompiled. None is ksplit's own, so no edit rebuilds everything.
set(KSPLIT_COMMON_HEADERS
  <algorithm> <chrono> <cmath> <deque> <filesystem> <functional> <future> <map>
  <memory> <mutex> <numeric> <optional> <set> <string> <variant> <vector>
  <llvm/ADT/DenseMap.h> <llvm/ADT/STLExtras.h> <llvm/ADT/SetVector.h>
  <llvm/ADT/StringExtras.h> <llvm/ADT/StringMap.h> <llvm/Support/Error.h>
  <llvm/Support/FileSystem.h> <llvm/Support/FormatVariadic.h>
  <llvm/Support/Path.h> <llvm/Support/Process.h> <llvm/Support/Regex.h>
  <llvm/Support/VirtualFileSystem.h>)

add_library(ksplit-settings INTERFACE)
target_include_directories(ksplit-settings INTERFACE ${PROJECT_SOURCE_DIR}/lib)
target_include_directories(ksplit-settings SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_definitions(ksplit-settings INTERFACE
  KSPLIT_VERSION="${PROJECT_VERSION}")
target_compile_options(ksplit-settings INTERFACE
  -Wall -Wextra -Wno-missing-field-initializers
  -ffunction-sections -fdata-sections
  # So that ccache can keep a precompiled header.
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>"
  $<$<BOOL:${KSPLIT_WARNINGS_AS_ERRORS}>:-Werror>)
target_link_options(ksplit-settings INTERFACE
  -Wl,--gc-sections -Wl,--as-needed -static-libstdc++ -static-libgcc)

# Apart from the settings, as the executor switches stacks and is linked by g++.
add_library(ksplit-sanitizers INTERFACE)
if(KSPLIT_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(ksplit-sanitizers INTERFACE ${sanitizers})
  target_link_options(ksplit-sanitizers INTERFACE ${sanitizers})
endif()

add_subdirectory(lib)
add_subdirectory(tools/ksplit)
add_subdirectory(tools/intercept)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(tools/cmake)
endif()

if(KSPLIT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
