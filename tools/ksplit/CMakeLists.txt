file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(ksplit ${sources})
add_executable(KSplit::ksplit ALIAS ksplit)
target_link_libraries(ksplit PRIVATE ksplit-driver)
