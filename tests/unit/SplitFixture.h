// Splits the one kernel of a source text at its markers.
#ifndef KSPLIT_TESTS_UNIT_SPLITFIXTURE_H
#define KSPLIT_TESTS_UNIT_SPLITFIXTURE_H

#include "analysis/flow/Hazards.h"
#include "analysis/host/HostText.h"
#include "frontend/parse/Parse.h"
#include "program/Program.h"
#include "program/cuts/Placement.h"
#include "rewrite/Undo.h"
#include <gmock/gmock.h>

namespace ksplit {

struct SplitOutcome {
  std::vector<std::string> Fields;
  std::vector<std::string> Checks;
  /// Of the loops that the host counts.
  std::vector<std::string> Trips;
  size_t Stages = 0;
  unsigned FrameBytes = 0;
  bool Records = false;
  /// The diagnostic's name.
  std::string Refusal;
};

/// \p Body is that of a kernel in which `i` is the thread's index.
inline model::Unit readBody(const std::string &Body,
                            const std::string &Before = "") {
  TemporaryFolder Folder = llvm::cantFail(TemporaryFolder::create());
  toolchain::Compilation How{joinPath(Folder.path(), "input.cu"),
                             Folder.path(),
                             llvm::cantFail(toolchain::findNvcc()),
                             {"-arch=sm_90"}};
  llvm::cantFail(writeFile(
      How.Source,
      "__device__ double heavy(double x) {\n"
      "  for (int k = 0; k < 99; ++k) x = sqrt(x + k);\n  return x;\n}\n" +
          Before +
          "\n__global__ void kernel(double *a, double *b, int *count, int n) "
          "{\n"
          "int i = blockIdx.x * blockDim.x + threadIdx.x;\n" +
          Body + "\n}\n"));
  model::Unit Read = llvm::cantFail(frontend::parse(
      How, llvm::cantFail(toolchain::askNvcc(How)), rewrite::undo));
  EXPECT_THAT(Read.Errors, testing::IsEmpty());
  return Read;
}

inline SplitOutcome splitBody(const std::string &Body,
                              const std::string &Before = "") {
  model::Unit Read = readBody(Body, Before);
  analysis::Facts Analysis(Read.Kernels.at(0));
  SplitOutcome Result;
  if (std::optional<Diagnostic> Hazard = analysis::findHazard(Analysis)) {
    Result.Refusal = nameOf(Hazard->Kind);
    return Result;
  }
  plan::Variant Wanted;
  for (const Location &Marker : Read.CutMarkers)
    llvm::append_range(Wanted.Cuts, program::cutsAt(Analysis.kernel(), Marker));
  auto Built = program::buildProgram(Analysis, {}, {{Wanted}});
  if (!Built) {
    Result.Refusal = nameOf(toDiagnostic(Built.takeError()).Kind);
    return Result;
  }
  const program::Variant *Parts = &Built->Variants.front();
  for (const program::Field &Each : llvm::reverse(Parts->Fields))
    if (Each.isInFrame())
      Result.Fields.push_back(Each.Name);
  analysis::HostText Text{Analysis.kernel()};
  for (const analysis::Precondition &Needed :
       preconditionsOf(Analysis, Parts->Checks))
    Result.Checks.push_back(Text.of(Needed));
  for (const analysis::HostExpr &Count : Built->TripCounts)
    Result.Trips.push_back(Text.of(Count));
  Result.Stages = Parts->Stages.size();
  Result.FrameBytes = Parts->FrameBytes;
  Result.Records = !Parts->RecordedCuts.empty();
  return Result;
}

} // namespace ksplit

#endif
