#include "search/cost/Probes.h"
#include "support/Log.h"
#include "support/Progress.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Threading.h"
#include <mutex>

namespace ksplit::toolchain {

static llvm::json::Value toJSON(const Figures &Of) {
  return {Of.Registers,      Of.StackBytes,  Of.SpillStoreBytes,
          Of.SpillLoadBytes, Of.SharedBytes, Of.CodeBytes};
}

static bool fromJSON(const llvm::json::Value &Text, Figures &Out,
                     llvm::json::Path At) {
  std::vector<unsigned> Numbers;
  if (!fromJSON(Text, Numbers, At) || Numbers.size() != 6)
    return false;
  Out = {Numbers[0], Numbers[1], Numbers[2],
         Numbers[3], Numbers[4], Numbers[5]};
  return true;
}

} // namespace ksplit::toolchain

namespace ksplit::search {
using toolchain::Figures;

namespace {

using Batch = std::vector<ProbeJob *>;

std::string questionOf(const ProbeJob &Job) {
  std::string Others;
  for (const toolchain::Compiler *Other : Job.In->Linked)
    Others += Other->identity();
  return "probe " + Others + Job.Code.At.File + " " +
         std::to_string(Job.Code.At.Offset) + Job.Code.Arguments +
         Job.Code.Code;
}

bool recall(ProbeJob &Job) {
  std::optional<std::string> Answer = Job.In->Nvcc.recall(questionOf(Job));
  if (Answer)
    Job.Compiled = llvm::expectedToOptional(
                       llvm::json::parse<std::vector<Figures>>(*Answer))
                       .value_or(std::vector<Figures>());
  return !Job.Compiled.empty();
}

void readFigures(const toolchain::FiguresByKernel &All, size_t Index,
                 ProbeJob &Job) {
  for (const std::string &Stage : Job.Code.Stages) {
    // As the mangled name spells the namespace and the function in it.
    std::string Space = emit::probeNamespace(Index);
    std::string Inner = std::to_string(Stage.size()) + Stage;
    auto Figures = llvm::find_if(All, [&](const auto &Entry) {
      llvm::StringRef Name = Entry.first;
      return Name.contains(Space + Inner) ||
             Name.contains(Space + "L" + Inner) || (Name == Stage);
    });
    if (Figures == All.end()) {
      Job.Compiled.clear();
      Job.Error = "ptxas gave no figures for " + Stage;
      return;
    }
    Job.Compiled.push_back(Figures->second);
  }
  Job.In->Nvcc.remember(
      questionOf(Job),
      llvm::formatv("{0}", llvm::json::Value(Job.Compiled)).str());
}

llvm::Error compile(const Batch &Jobs) {
  const Source &In = *Jobs.front()->In;
  if (hasPassed(In.Nvcc.compilation().Until))
    return llvm::Error::success();
  std::vector<const emit::Probe *> Probes;
  for (const ProbeJob *Job : Jobs)
    Probes.push_back(&Job->Code);
  auto Changes = emit::insertProbes(In.path(), In.Read, Probes);
  if (!Changes)
    return Changes.takeError();
  auto Ran = In.compileDevice(*Changes);
  if (!Ran) {
    Diagnostic Why = toDiagnostic(Ran.takeError());
    return Why.Kind == Problem::Budget ? llvm::Error::success() : fail(Why);
  }
  if (Ran->Status == 0) {
    toolchain::FiguresByKernel All = toolchain::parseFigures(Ran->Output);
    for (auto [Index, Job] : llvm::enumerate(Jobs))
      readFigures(All, Index, *Job);
  } else if (Jobs.size() == 1) {
    logDetail("a candidate does not compile:\n" + Jobs.front()->Code.Code +
              Ran->Output);
    Jobs.front()->Error =
        toolchain::compileError(Ran->Output, In.Nvcc.compilation()).Message;
  } else {
    for (ProbeJob *Job : Jobs)
      if (llvm::Error Failure = compile({Job}))
        return Failure;
  }
  return llvm::Error::success();
}

} // namespace

llvm::Error runProbes(llvm::MutableArrayRef<ProbeJob> Probes, unsigned Jobs) {
  // nvcc takes a second over the headers, whatever follows them.
  size_t Workers = llvm::hardware_concurrency(Jobs).compute_thread_count();
  std::map<std::pair<const Source *, size_t>, Batch> ByWorker;
  // A batch that is broken off is lost, so a deadline calls for short ones.
  if (!Probes.empty() && Probes.front().In->Nvcc.compilation().Until)
    Workers = std::max<size_t>(Workers, Probes.size() / 2);
  size_t Next = 0;
  for (ProbeJob &Job : Probes)
    if (!recall(Job))
      ByWorker[{Job.In, Next++ % Workers}].push_back(&Job);
  std::vector<Batch> Batches;
  llvm::append_range(Batches, llvm::make_second_range(ByWorker));

  std::mutex Lock;
  llvm::Error Failures = llvm::Error::success();
  withProgress("batches of candidates compiled", Batches.size(), Jobs,
               [&](size_t Index) {
                 llvm::Error Failure = compile(Batches[Index]);
                 std::scoped_lock Hold(Lock);
                 Failures =
                     llvm::joinErrors(std::move(Failures), std::move(Failure));
               });
  return Failures;
}

} // namespace ksplit::search
