ksplit_find_archives(KSPLIT_ARCHIVES
  clangTooling clangToolingCore clangRewrite clangFrontend clangDriver
  clangOptions clangSerialization clangParse clangSema clangAPINotes clangEdit
  clangAnalysis clangAnalysisLifetimeSafety clangASTMatchers clangAST clangLex
  clangBasic clangSupport
  LLVMFrontendOpenMP LLVMFrontendOffloading LLVMFrontendDriver LLVMFrontendHLSL
  LLVMFrontendAtomic LLVMFrontendDirective LLVMWindowsDriver LLVMOption
  LLVMScalarOpts LLVMTransformUtils LLVMAnalysis LLVMProfileData LLVMObject
  LLVMBitReader LLVMCore LLVMMC LLVMMCParser LLVMRemarks LLVMBitstreamReader
  LLVMBinaryFormat LLVMPlugins LLVMTargetParser LLVMSupport LLVMDemangle
  zstd z)

# One library for each folder; each may use only those before it.
set(below ksplit-settings ${KSPLIT_ARCHIVES} Threads::Threads ${CMAKE_DL_LIBS})
foreach(folder support toolchain model frontend analysis plan emit search
               measure present)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(ksplit-${folder} STATIC ${sources})
  target_link_libraries(ksplit-${folder} PUBLIC ${below})
  set(below ksplit-${folder})
endforeach()

# Header-only, so that the package needs no shared spdlog or fmt.
get_target_property(spdlog_headers spdlog::spdlog INTERFACE_INCLUDE_DIRECTORIES)
set_source_files_properties(support/Log.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${spdlog_headers}"
  COMPILE_DEFINITIONS "SPDLOG_FMT_EXTERNAL;FMT_HEADER_ONLY")

target_precompile_headers(ksplit-frontend PRIVATE
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/ExprCXX.h>
  <clang/AST/StmtCXX.h> <clang/AST/DynamicRecursiveASTVisitor.h>
  <clang/Lex/Preprocessor.h>)

# The build folder has the layout of an installation.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/ksplit
     ${PROJECT_BINARY_DIR}/lib/clang/22)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/runtime
     ${PROJECT_BINARY_DIR}/share/ksplit/runtime SYMBOLIC)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/measure/checker
     ${PROJECT_BINARY_DIR}/share/ksplit/checker SYMBOLIC)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/frontend/prelude.cuh
     ${PROJECT_BINARY_DIR}/share/ksplit/prelude.cuh SYMBOLIC)
file(REAL_PATH ${LLVM_LIBRARY_DIR}/clang/22/include builtin_headers)
file(CREATE_LINK ${builtin_headers}
     ${PROJECT_BINARY_DIR}/lib/clang/22/include SYMBOLIC)

install(DIRECTORY runtime measure/checker DESTINATION share/ksplit)
install(FILES frontend/prelude.cuh DESTINATION share/ksplit)
install(DIRECTORY ${builtin_headers}/ DESTINATION lib/clang/22/include)
