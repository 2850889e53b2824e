add_executable(ksplit Contest.cpp Main.cpp Options.cpp Report.cpp Planning.cpp
               Split.cpp Tune.cpp Validate.cpp)
target_link_libraries(ksplit PRIVATE ksplit-present)
install(TARGETS ksplit)
