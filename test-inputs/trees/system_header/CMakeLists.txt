# A target with a SYSTEM include folder. Build, change kSteps in vendor/steps.h to 8, and build again.
# Right: the second build splits again, and the program takes 8 steps.
cmake_minimum_required(VERSION 3.25)
project(steps LANGUAGES CUDA)
add_executable(app main.cu)
set_target_properties(app PROPERTIES CUDA_ARCHITECTURES 90)
target_include_directories(app SYSTEM PRIVATE vendor)
add_library(stride INTERFACE IMPORTED)
target_include_directories(stride INTERFACE imported)
target_link_libraries(app PRIVATE stride)
find_package(KSplit REQUIRED)
ksplit_target(app OPTIONS --force)
