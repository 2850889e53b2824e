# The test adds routines.cuh of the workloads.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CUDA)

add_executable(app main.cu)

include(FetchContent)
FetchContent_Declare(KSplit GIT_REPOSITORY ${KSPLIT_GIT} GIT_TAG main)
FetchContent_MakeAvailable(KSplit)
ksplit_target(app)
