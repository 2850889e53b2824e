#include "search/cost/CostModel.h"
#include <cmath>

namespace ksplit::search {
using namespace analysis;
using toolchain::Figures;
using toolchain::WarpSize;

namespace {

// In clocks, from measurements on an H100.
constexpr double MemoryLatency = 650;
constexpr double CachedLatency = 280;
constexpr double StartLatency = 200;
constexpr double LaunchClocks = 5000;
constexpr double CacheBytesPerClock = 96;
constexpr double SharedBytesPerClock = 128;
constexpr double InstructionsPerClock = 4;
constexpr double InstructionBytes = 16;
/// Code beyond the instruction cache is fetched again by each warp.
constexpr double InstructionCacheBytes = 128 * 1024;
constexpr double FetchLatency = 5;
/// Spills that outgrow this much of the cache travel as device memory does.
constexpr double SpillCacheBytes = 160 * 1024;
/// Of its registers, what a thread can fill with loads that are under way.
constexpr double LoadingShare = 0.45;

/// Evaluates addresses with made-up arguments, to see which lie near each
/// other.
class Sampler {
public:
  explicit Sampler(const Symbols &Values) : Values(Values) {}

  /// With \p Moved one larger than in the first thread.
  double evaluate(const Polynomial &Sum, std::optional<AtomId> Moved) {
    double Total = 0;
    for (const auto &[Product, Coefficient] : Sum.Terms) {
      auto Term = static_cast<double>(Coefficient);
      for (AtomId Id : Product)
        Term *= evaluate(Id, Moved);
      Total += Term;
    }
    return Total;
  }

  /// The atoms met so far that differ between the threads of a block.
  std::set<AtomId> Varying;

private:
  double evaluate(AtomId Id, std::optional<AtomId> Moved) {
    const Atom &Part = Values.atom(Id);
    if (Part.Kind == Atom::Sort::Wrapped)
      return evaluate(Part.Inner, Moved);
    if (Values.isPointer(Id))
      return 0;
    if (Values.isUniform(Id))
      return 100 + (Id * Id * 97 + Id * 389) % 900;
    if (Part.Kind == Atom::Sort::Opaque || Part.Id < 3)
      Varying.insert(Id);
    return Moved == Id;
  }

  const Symbols &Values;
};

/// Accesses that neighbouring threads make too, as in a stencil.
struct Stream {
  double Start;
  double Reach;
  double Stride;
  double Bytes = 0;
};

void addToStreams(const Symbols &Values, const Access &Touch,
                  std::vector<Stream> &Streams) {
  Sampler Sample(Values);
  Stream Own{Sample.evaluate(*Touch.Address, std::nullopt), 0, HUGE_VAL};
  for (AtomId Id : std::set(Sample.Varying))
    if (double Step = std::abs(Sample.evaluate(*Touch.Address, Id) - Own.Start);
        Step > 0) {
      constexpr double Neighbours = 4;
      Own.Reach = std::max(Own.Reach, Neighbours * Step);
      Own.Stride = std::min(Own.Stride, Step);
    }
  if (Own.Reach == 0)
    return;
  auto Near = llvm::find_if(Streams, [&](const Stream &Other) {
    return std::abs(Other.Start - Own.Start) <= Own.Reach;
  });
  if (Near == Streams.end())
    Near = Streams.insert(Near, Own);
  Near->Bytes = std::min(Near->Bytes + static_cast<double>(Touch.Source->Size),
                         Near->Stride);
}

double estimatedRegisters(const Profile &Work) {
  constexpr double ForLibraryRoutines = 16;
  return Work.LiveRegisters + Work.ReusedBytes / 4 +
         (Work.Cost.Stall > 0 ? ForLibraryRoutines : 0);
}

} // namespace

Profile profileOf(const Facts &Analysis, const Effects &Does) {
  Profile Result{Does.Cost};
  Result.LiveRegisters = Does.InnerRegisters;
  using Direction = std::pair<ObjectId, bool>;
  std::map<Direction, std::vector<Stream>> Streams;
  std::map<Direction, double> Swept;
  std::map<std::pair<unsigned, bool>, unsigned> Seen;
  for (auto [Touch, Times] : Does.Accesses) {
    if (Times == 0)
      continue;
    auto Size = static_cast<double>(std::max<uint64_t>(Touch->Source->Size, 1));
    if (Touch->IsShared) {
      Result.SharedBytes += std::max(Size, 4.0) * Times;
      continue;
    }
    Direction Way{Touch->Objects.front(), Touch->Writes};
    if (!Touch->Address) {
      // Nothing is known of its reuse; a loop mostly sweeps an array once.
      // A table that all threads read stays in the cache.
      bool Varies = Analysis.pointers().addressOf(*Touch->Source).Origins &
                    (FromMemory | FromThreadIndex);
      // No neighbour shares a plain store.
      if (Varies && !Touch->Reads && !Touch->IsIndirect)
        Result.MemoryBytes += Size * Times;
      else if (Varies)
        Swept[Way] = std::max(Swept[Way],
                              Size * Times * (Touch->IsIndirect ? 0.25 : 0.5));
      Result.LoadedBytes += Touch->Reads && !Touch->IsIndirect
                                ? Size * std::min(Times, 0.3 * Times + 0.7)
                                : 0;
      continue;
    }
    unsigned Earlier = Seen[{Touch->Identity, Touch->Writes}]++;
    if (Earlier == 0)
      addToStreams(Analysis.symbols(), *Touch, Streams[Way]);
    if (Touch->Reads && Earlier <= 1)
      (Earlier == 0 ? Result.LoadedBytes : Result.ReusedBytes) += Size;
    if (Earlier > 0)
      Result.Cost.Instructions -= 1;
  }
  for (const auto &[Way, All] : Streams)
    for (const Stream &Traffic : All)
      Result.MemoryBytes += Traffic.Bytes;
  for (const auto &[Way, Bytes] : Swept)
    Result.MemoryBytes += Bytes;
  Result.Cost.Instructions =
      std::max(Result.Cost.Instructions, Result.Cost.Doubles);
  return Result;
}

Profile profileOf(const Facts &Analysis, const program::Stage &Part) {
  constexpr double PrologueInstructions = 15;
  Profile Result = profileOf(Analysis, Part.Does);
  Result.Cost.Instructions +=
      PrologueInstructions + (Part.SavedBytes + Part.RestoredBytes) / 8.0;
  Result.LoadedBytes += Part.RestoredBytes;
  Result.MemoryBytes +=
      Part.SavedBytes + Part.RestoredBytes + Part.AsksFrame * 2;
  Result.Cost.DependentLoads += Part.AsksFrame;
  Result.Cost.DependentLoads +=
      2 * !(Part.RestoresShared.empty() && Part.RestoresTables.empty());
  return Result;
}

double latencyOf(const Work &Cost) {
  return 2 * Cost.Instructions + Cost.Doubles + 0.6 * Cost.Stall +
         CachedLatency * Cost.DependentLoads;
}

unsigned threadsToRepay(double SavedClocks, double Launches) {
  return static_cast<unsigned>(
             std::min(LaunchClocks * Launches / SavedClocks, 1e6)) *
         WarpSize;
}

CostModel::CostModel(const toolchain::Architecture &Target,
                     unsigned BlockThreads, const Profile &Whole,
                     const Figures &Measured)
    : Target(Target), BlockThreads(BlockThreads), Whole(Whole),
      Measured(Measured) {}

toolchain::Occupancy CostModel::occupancy(const Figures &Compiled) const {
  return toolchain::occupancyOf(Compiled, BlockThreads, Target);
}

unsigned CostModel::nextRegisterStep(const Figures &Compiled) const {
  return toolchain::nextRegisterStep(Compiled, BlockThreads, Target);
}

double CostModel::clocks(const Profile &Estimate,
                         const Figures &Compiled) const {
  toolchain::Occupancy Resident = occupancy(Compiled);
  if (Resident.Warps == 0)
    return HUGE_VAL;
  // Without loops, the code's size shows how much the compiler could share.
  Profile Work = Estimate;
  if (!Estimate.Cost.HasLoop && Compiled.CodeBytes != 0) {
    constexpr double OnFastPaths = 0.85;
    Work.Cost = {};
    Work.Cost.add(
        Estimate.Cost,
        std::clamp(OnFastPaths * Compiled.CodeBytes / InstructionBytes /
                       std::max(Estimate.Cost.Instructions, 1.0),
                   0.4, 1.0));
    Work.Cost.DependentLoads = Estimate.Cost.DependentLoads;
  }
  double Misses =
      std::clamp(8 * (Compiled.CodeBytes / InstructionCacheBytes - 1), 0.0,
                 1.0) *
      std::min(Work.Cost.Instructions, Compiled.CodeBytes / InstructionBytes);
  double Spilled = Compiled.SpillLoadBytes + Compiled.SpillStoreBytes;
  double Evicted = std::min(1.0, Compiled.SpillStoreBytes *
                                     static_cast<double>(Resident.Warps) *
                                     WarpSize / SpillCacheBytes);
  // More registers let a thread wait for more loads at once.
  double Rounds =
      Work.LoadedBytes / 4 / (LoadingShare * std::max(Compiled.Registers, 32U));
  double Latency = StartLatency + latencyOf(Work.Cost) + FetchLatency * Misses +
                   7 * Spilled +
                   (Rounds > 0 ? MemoryLatency * std::max(Rounds, 1.0) : 0);
  double Bounds[] = {
      Latency / Resident.Warps,
      std::max((Work.Cost.Instructions + Spilled / 4) / InstructionsPerClock,
               Work.Cost.Doubles * WarpSize / Target.DoubleLanes),
      (Work.LoadedBytes + Spilled) * WarpSize / CacheBytesPerClock +
          Work.SharedBytes * WarpSize / SharedBytesPerClock,
      (Work.MemoryBytes + 1.6 * Evicted * Compiled.SpillStoreBytes) * WarpSize /
          Target.MemoryBytes};
  // The warps of a lone block load together and compute together, so little
  // of the one overlaps the other.
  double Overlap = Resident.Blocks == 1 ? 1.5 : 2.5;
  double Sum = 0;
  for (double Bound : Bounds)
    Sum += std::pow(Bound, Overlap);
  return std::pow(Sum, 1 / Overlap);
}

Figures CostModel::guessFigures(const Profile &Work) const {
  constexpr double Least = 16;
  double Needed = Measured.Registers + Measured.SpillStoreBytes / 4.0;
  double Scale = std::clamp(
      (Needed - Least) / std::max(estimatedRegisters(Whole), 1.0), 0.25, 3.0);
  double Registers = std::min(Least + Scale * estimatedRegisters(Work), Needed);
  Figures Guess;
  Guess.Registers =
      std::min(static_cast<unsigned>(Registers), Measured.Registers);
  Guess.SpillStoreBytes = Guess.SpillLoadBytes =
      4 * (static_cast<unsigned>(Registers) - Guess.Registers);
  Guess.SharedBytes = Measured.SharedBytes;
  Guess.CodeBytes = static_cast<unsigned>(
      Measured.CodeBytes *
      std::min(1.0, Work.Cost.Instructions /
                        std::max(Whole.Cost.Instructions, 1.0)));
  return Guess;
}

unsigned CostModel::leastThreads(double SplitClocks, double Launches) const {
  // Occupancy cannot help until the original runs in several waves.
  constexpr unsigned Waves = 4;
  constexpr double Margin = 2;
  double Saved = std::max(originalClocks() - SplitClocks, 0.01 * SplitClocks);
  return std::max(Waves * occupancy(Measured).Warps * WarpSize,
                  threadsToRepay(Saved, Margin * Launches));
}

} // namespace ksplit::search
