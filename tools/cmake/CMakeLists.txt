include(CMakePackageConfigHelpers)

# The build folder serves as a prefix too.
set(package ${PROJECT_BINARY_DIR}/share/cmake/KSplit)
configure_file(KSplit.cmake ${package}/KSplit.cmake COPYONLY)
configure_file(KSplitConfig.cmake ${package}/KSplitConfig.cmake COPYONLY)
write_basic_package_version_file(${package}/KSplitConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(DIRECTORY ${package} DESTINATION share/cmake)
install(TARGETS ksplit)
install(TARGETS ksplit-intercept DESTINATION lib/ksplit)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_FILE_NAME ksplit)
set(CPACK_PACKAGE_CONTACT "The ksplit project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Splits heavy CUDA kernels into lighter ones")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "It needs the CUDA Toolkit, and no Clang or LLVM.")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.36)")
set(CPACK_STRIP_FILES ON)
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
