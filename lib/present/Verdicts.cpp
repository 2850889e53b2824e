#include "present/Verdicts.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/raw_ostream.h"

namespace ksplit::present {
namespace {

using measure::PassResult;
using measure::Verdict;

/// For people, and for programs.
std::pair<llvm::StringRef, llvm::StringRef> namesOf(Verdict Result) {
  switch (Result) {
  case Verdict::NotChecked:
    return {"not checked", "not-checked"};
  case Verdict::Identical:
    return {"identical", "identical"};
  case Verdict::WithinRounding:
    return {"within rounding", "within-rounding"};
  case Verdict::WithinNoise:
    return {"within the original's own noise", "within-noise"};
  case Verdict::Different:
    return {"different", "different"};
  }
  llvm_unreachable("every verdict has a name");
}

std::string counted(uint64_t Count, llvm::StringRef One, llvm::StringRef Many) {
  return llvm::formatv("{0} {1}", Count, Count == 1 ? One : Many);
}

std::string launches(uint64_t Count) {
  return counted(Count, "launch", "launches");
}

std::string summary(Verdict Result, uint64_t Ulps, llvm::StringRef Detail) {
  std::string Text = namesOf(Result).first.str();
  if (Ulps &&
      (Result == Verdict::WithinRounding || Result == Verdict::WithinNoise))
    Text += ", by at most " + counted(Ulps, "ULP", "ULPs");
  // The ULPs say enough about noise in reals.
  if (Ulps && Result == Verdict::WithinNoise)
    return Text;
  return Detail.empty() ? Text : Text + ": " + Detail.str();
}

void printRow(llvm::raw_ostream &Out, llvm::StringRef Label,
              const llvm::Twine &Text) {
  Out << "  " << llvm::left_justify(Label, 13) << Text << "\n";
}

/// Leaves out the detail that the kernel's own line has given.
void printPass(llvm::raw_ostream &Out, llvm::StringRef Label,
               const PassResult &Pass, llvm::StringRef Heading) {
  std::string Text = summary(Pass.Result, Pass.Ulps,
                             Pass.Detail == Heading ? "" : Pass.Detail);
  if (Pass.Checked)
    Text += llvm::formatv("; checked {0} of {1}", Pass.Checked,
                          launches(Pass.Launches));
  if (Pass.MostBatches)
    Text += ", in " + std::string(Pass.MostBatches > 1 ? "up to " : "") +
            counted(Pass.MostBatches, "batch", "batches");
  if (Pass.NoiseUlps)
    Text +=
        "; the original varies by " + counted(Pass.NoiseUlps, "ULP", "ULPs");
  printRow(Out, Label, Text);
}

void printNotes(llvm::raw_ostream &Out, const PassResult &Pass) {
  if (Pass.BelowThreshold)
    printRow(
        Out, "note",
        "the wrapper would run the original at the size of " +
            counted(Pass.BelowThreshold, "checked launch", "checked launches"));
  for (const auto &[Reason, Count] : Pass.RanOriginal)
    if (!Pass.Detail.ends_with(Reason))
      printRow(Out, "note",
               "the wrapper runs the original at " + launches(Count) + ", as " +
                   Reason);
  for (const auto &[Reason, Count] : Pass.Unchecked)
    if (Count && Reason != Pass.Detail)
      printRow(Out, "note", launches(Count) + " proved nothing, as " + Reason);
}

void printKernel(llvm::raw_ostream &Out,
                 const measure::KernelValidation &Kernel) {
  const PassResult &Strict = Kernel.Strict;
  const PassResult &UserFlags = Kernel.UserFlags;
  Out << Kernel.Name << ": "
      << summary(Kernel.Result, std::max(Strict.Ulps, UserFlags.Ulps),
                 Kernel.Detail)
      << "\n";
  if (Strict.Checked || UserFlags.Checked ||
      Strict.Detail != UserFlags.Detail) {
    printPass(Out, "-fmad=false", Strict, Kernel.Detail);
    printPass(Out, "your flags", UserFlags, Kernel.Detail);
  }
  if (const auto &Times = UserFlags.Times;
      Times && Kernel.Result != Verdict::Different)
    printRow(
        Out, "time",
        llvm::formatv(
            "original {0:F3} ms, split {1:F3} ms: {2:F2}x at {3} threads{4}",
            Times->OriginalMilliseconds, Times->SplitMilliseconds,
            Times->speedUp(), Times->Threads,
            Times->BelowThreshold ? ", where the wrapper runs the original"
                                  : ""));
  if (Kernel.Result == Verdict::Different)
    printRow(Out, "note",
             "a data race in the kernel can cause this; if it has none, "
             "please report it");
  printNotes(Out, UserFlags.Launches ? UserFlags : Strict);
}

llvm::json::Object
reasonsAsJson(const std::map<std::string, uint64_t> &Counts) {
  llvm::json::Object Result;
  for (const auto &[Reason, Count] : Counts)
    Result[Reason] = Count;
  return Result;
}

llvm::json::Object passAsJson(const PassResult &Pass) {
  llvm::json::Object Result{{"verdict", namesOf(Pass.Result).second},
                            {"detail", Pass.Detail},
                            {"ulps", Pass.Ulps},
                            {"noiseUlps", Pass.NoiseUlps},
                            {"launches", Pass.Launches},
                            {"checked", Pass.Checked},
                            {"belowThreshold", Pass.BelowThreshold},
                            {"batches", Pass.MostBatches},
                            {"ranOriginal", reasonsAsJson(Pass.RanOriginal)},
                            {"unchecked", reasonsAsJson(Pass.Unchecked)}};
  if (Pass.Times)
    Result["time"] =
        llvm::json::Object{{"originalMs", Pass.Times->OriginalMilliseconds},
                           {"splitMs", Pass.Times->SplitMilliseconds},
                           {"speedUp", Pass.Times->speedUp()},
                           {"threads", Pass.Times->Threads},
                           {"belowThreshold", Pass.Times->BelowThreshold}};
  return Result;
}

} // namespace

void printVerdicts(llvm::raw_ostream &Out, const measure::Validation &Result) {
  for (const measure::KernelValidation &Kernel : Result.Kernels)
    printKernel(Out, Kernel);
  if (Result.Kernels.empty())
    Out << "No kernel is split, so there is nothing to check.\n";
  else if (Result.CompiledOnly)
    Out << "The original and the split both compile, but nothing ran.\n";
  else if (!Result.Device.empty())
    Out << "Checked on " << Result.Device << ", for this input.\n";
}

llvm::json::Value toJson(const measure::Validation &Result) {
  llvm::json::Array Kernels;
  for (const measure::KernelValidation &Kernel : Result.Kernels)
    Kernels.push_back(
        llvm::json::Object{{"name", Kernel.Name},
                           {"verdict", namesOf(Kernel.Result).second},
                           {"detail", Kernel.Detail},
                           {"strict", passAsJson(Kernel.Strict)},
                           {"userFlags", passAsJson(Kernel.UserFlags)}});
  return llvm::json::Object{{"version", 1},
                            {"ran", !Result.CompiledOnly},
                            {"device", Result.Device},
                            {"kernels", std::move(Kernels)}};
}

} // namespace ksplit::present
