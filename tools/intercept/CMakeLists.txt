add_library(ksplit-intercept MODULE Intercept.cpp)
target_link_libraries(ksplit-intercept PRIVATE ksplit-settings)
set_target_properties(ksplit-intercept PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY $<1:${PROJECT_BINARY_DIR}/lib/ksplit>)
add_dependencies(ksplit ksplit-intercept)
