ksplit_find_archives(KSPLIT_ARCHIVES
  clangFormat clangToolingInclusions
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
set(below ksplit-settings ksplit-sanitizers ${KSPLIT_ARCHIVES} Threads::Threads
  ${CMAKE_DL_LIBS})
foreach(folder support toolchain model frontend analysis plan program emit
               rewrite search measure present driver)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  # `validate` builds these with the user's nvcc.
  list(FILTER sources EXCLUDE REGEX /measure/checker/)
  add_library(ksplit-${folder} STATIC ${sources})
  target_link_libraries(ksplit-${folder} PUBLIC ${below})
  if(NOT folder MATCHES "^(support|frontend)$")
    target_precompile_headers(ksplit-${folder} REUSE_FROM ksplit-support)
  endif()
  set(below ksplit-${folder})
endforeach()

# Header-only, so that the package needs no shared spdlog or fmt.
get_target_property(spdlog_headers spdlog::spdlog INTERFACE_INCLUDE_DIRECTORIES)
set_source_files_properties(support/Log.cpp PROPERTIES
  INCLUDE_DIRECTORIES "${spdlog_headers}"
  COMPILE_DEFINITIONS "SPDLOG_FMT_EXTERNAL;FMT_HEADER_ONLY"
  SKIP_PRECOMPILE_HEADERS ON)

target_precompile_headers(ksplit-support PRIVATE ${KSPLIT_COMMON_HEADERS})
target_precompile_headers(ksplit-frontend PRIVATE ${KSPLIT_COMMON_HEADERS}
  <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/ExprCXX.h>
  <clang/AST/StmtCXX.h> <clang/AST/DynamicRecursiveASTVisitor.h>
  <clang/Lex/Preprocessor.h>)

# The build folder has the layout of an installation.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/ksplit/clang)
set(shared_folders runtime measure/checker frontend/absent)
set(shared_files frontend/prelude.cuh frontend/loops.cuh emit/uncalled.h
  present/page.css
  toolchain/builtins_probe.h)
foreach(path ${shared_folders} ${shared_files})
  cmake_path(GET path FILENAME name)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${path}
       ${PROJECT_BINARY_DIR}/share/ksplit/${name} SYMBOLIC)
endforeach()
file(REAL_PATH ${LLVM_LIBRARY_DIR}/clang/22/include builtin_headers)
file(CREATE_LINK ${builtin_headers}
     ${PROJECT_BINARY_DIR}/share/ksplit/clang/include SYMBOLIC)

if(PROJECT_IS_TOP_LEVEL)
  install(DIRECTORY ${shared_folders} DESTINATION share/ksplit)
  install(FILES ${shared_files} DESTINATION share/ksplit)
  install(DIRECTORY ${builtin_headers}/ DESTINATION share/ksplit/clang/include)
endif()
