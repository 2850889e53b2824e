#include "toolchain/Flags.h"
#include "TestSupport.h"
#include "toolchain/Compilations.h"
#include "toolchain/Wrappers.h"

namespace ksplit::toolchain {
namespace {
using testing::ElementsAre;
using Flags = FolderTest;

TEST_F(Flags, InputsAndOutputsAreToldFromValues) {
  Arguments Given = splitWords("-O3 -I inc -D X -c a.cu -o a.o -MD -MF a.d "
                               "-Xcompiler -c -x cu -ccbin g++ lib.a");
  EXPECT_EQ(withoutInputsAndOutputs(Given),
            splitWords("-O3 -I inc -D X -Xcompiler -c -ccbin g++"));
  EXPECT_THAT(inputsOf(Given), ElementsAre("a.cu", "lib.a"));
}

TEST_F(Flags, DeviceCompilationStaysRelocatable) {
  EXPECT_THAT(withoutInputsAndOutputs({"-dc", "a.cu"}),
              ElementsAre("-rdc=true"));
}

TEST_F(Flags, ArchitecturesGoInEverySpelling) {
  EXPECT_THAT(
      withoutArchitectures(splitWords(
          "-arch=sm_80 -code sm_80 -O2 -gencode arch=compute_90,code=sm_90 "
          "--generate-code=arch=compute_75,code=[sm_75]")),
      ElementsAre("-O2"));
}

TEST_F(Flags, StrictFlagsUndoFastMathAlsoForPtxas) {
  EXPECT_EQ(strictFlags(splitWords("--use_fast_math -O3 -fmad true -ftz=true "
                                   "-Xptxas -v,--fmad=true")),
            splitWords("-O3 -Xptxas -v -fmad=false"));
}

TEST_F(Flags, OptionsFilesNest) {
  write("outer", "-DA --options-file inner");
  write("inner", "-I\"a b\"");
  EXPECT_THAT(
      llvm::cantFail(expandOptionsFiles({"-optf=outer", "-O2"}, path("."))),
      ElementsAre("-DA", "-Ia b", "-O2"));
}

TEST_F(Flags, BadOptionsFilesAreReported) {
  write("loop", "-optf loop");
  EXPECT_EQ(failureOf(expandOptionsFiles({"-optf=loop"}, path("."))), "flags");
  EXPECT_EQ(failureOf(expandOptionsFiles({"-optf=none"}, path("."))), "file");
}

TEST_F(Flags, MovedSearchPathsComeFirstAndMovedFilesReplace) {
  write("to/inc/a.h");
  EXPECT_THAT(withMovedPaths(splitWords("-Iinc -I../other -include inc/a.h"),
                             path("from"), path("from"), path("to")),
              ElementsAre("-I", path("to/inc"), "-I", "inc", "-I", "../other",
                          "-include", path("to/inc/a.h")));
}

TEST_F(Flags, PathsForTheHostCompilerMoveToo) {
  write("to/a b/a.h");
  EXPECT_THAT(withMovedPaths({"-Xcompiler", "-Wall,-isystem,\"a b\" -Iinc",
                              "-Xcompiler=-O3,-g"},
                             path("from"), path("from"), path("to")),
              ElementsAre("-Xcompiler", "-Wall", "-Xcompiler",
                          "-isystem,\"" + path("to/a b") + '"', "-Xcompiler",
                          "-isystem,\"a b\"", "-Xcompiler", "-I,\"inc\"",
                          "-Xcompiler=-O3,-g"));
}

class Compilations : public FolderTest {
protected:
  Compilations() {
    write("src/a.cu");
    write("src/sub/b.cu");
    write("src/host.cpp");
    write("src/compile_commands.json",
          R"([{"directory": ")" + path("src") + R"(", "file": "a.cu",
               "command": "ccache nvcc -DA -c a.cu -o a.o"}])");
  }
};

TEST_F(Compilations, TheDatabaseIsFoundAboveThePath) {
  auto Found = llvm::cantFail(findCompilations({{path("src/a.cu")}}));
  ASSERT_EQ(Found.size(), 1U);
  EXPECT_EQ(Found[0].Folder, path("src"));
  EXPECT_THAT(Found[0].Flags, ElementsAre("-DA"));
}

TEST_F(Compilations, GivenFlagsWinAndFoldersAreSearched) {
  auto Found = llvm::cantFail(
      findCompilations({{path("src"), path("src/a.cu")}, Arguments{"-DB"}}));
  ASSERT_EQ(Found.size(), 2U);
  EXPECT_EQ(Found[1].Source, path("src/sub/b.cu"));
  EXPECT_THAT(Found[0].Flags, ElementsAre("-DB"));
}

TEST_F(Compilations, WhatCannotBeCompiledIsReported) {
  EXPECT_EQ(failureOf(findCompilations({{path("none.cu")}})), "file");
  EXPECT_EQ(failureOf(findCompilations({{path("src/sub/b.cu")}})), "flags");
  EXPECT_EQ(failureOf(findCompilations({{path("src/host.cpp")}, Arguments()})),
            "file");
  EXPECT_EQ(failureOf(findCompilations(
                {{path("src/host.cpp")}, Arguments{"-x", "cu"}})),
            "");
}

TEST(Wrappers, HaveTheirFlagsSortedOut) {
  EXPECT_THAT(
      nvccFlagsBehind(splitWords(
          "/k/bin/nvcc_wrapper -DA=1 -isystem /k/include -O2 -O3 -std=gnu++17 "
          "-fopenmp -Wall -Werror "
          "-march=native -fsanitize=address,leak -extended-lambda -gencode "
          "arch=compute_90,code=sm_90 -ccbin g++-12 -o a.o -c a.cpp")),
      testing::Optional(Arguments{
          "-DA=1", "-isystem", "/k/include", "-Xcompiler=-fopenmp",
          "-Xcompiler=-march=native", "-Xcompiler=-fsanitize=address\\,leak",
          "-extended-lambda", "-gencode", "arch=compute_90,code=sm_90",
          "-ccbin", "g++-12", "-o", "a.o", "-c", "a.cpp", "-O3", "-std=c++17",
          "-x=cu"}));
  EXPECT_EQ(nvccFlagsBehind(splitWords("nvcc_wrapper --host-only -c a.cpp")),
            std::nullopt);
}

TEST(Wrappers, AreToldByNvccsFlags) {
  EXPECT_THAT(
      nvccFlagsBehind(splitWords("ccache /usr/bin/c++ -arch=sm_90 -c a.cpp")),
      testing::Optional(Arguments{"-arch=sm_90", "-c", "a.cpp",
                                  "-ccbin=/usr/bin/c++", "-x=cu"}));
  for (const char *Other : {"c++ -O3 -c a.cpp", "clang++ -arch arm64 -c a.cpp",
                            "clang++ --cuda-gpu-arch=sm_90 -c a.cu"})
    EXPECT_EQ(nvccFlagsBehind(splitWords(Other)), std::nullopt) << Other;
}

} // namespace
} // namespace ksplit::toolchain
