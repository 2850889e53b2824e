# The tests add routines.cuh of the workloads to include/.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CUDA)
enable_testing()

add_library(parts STATIC parts/wave.cu parts/start.cu)
target_include_directories(parts PUBLIC parts)
set_target_properties(parts PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

add_executable(app src/main.cu src/indirect.cu src/plain.cu)
target_include_directories(app PRIVATE include)
target_compile_definitions(app PRIVATE SIZE=10)
target_link_libraries(app PRIVATE parts)
set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

find_package(KSplit REQUIRED)
ksplit_target(app ARGS 1000000)
ksplit_target(parts OPTIONS --force)
