// How a kernel is divided, as data. Markers, recipes, the planner, the review
// and `tune` all make one of these, and the plan file holds it whole.
#ifndef KSPLIT_PLAN_PLAN_H
#define KSPLIT_PLAN_PLAN_H

#include "model/Kernel.h"

namespace ksplit::plan {

enum class MappingKind {
#define MAPPING(Kind, Name) Kind,
#include "plan/Mappings.def"
};

/// What a cut has unless it asks for more: its threads stay where they are.
constexpr MappingKind NoRegrouping = MappingKind::Grid;

llvm::StringRef nameOf(MappingKind Kind);

/// Zero for the default.
struct StageSettings {
  unsigned Registers = 0;
  unsigned Block = 0;
  /// What exceeds the Registers goes to shared memory, which is laid out for
  /// blocks of up to this many threads.
  unsigned SpillThreads = 0;

  auto operator<=>(const StageSettings &) const = default;
};

/// How a kernel that cannot run as it is gets to run.
struct Limits {
  /// All stages that keep the user's block, and a copy of the kernel that
  /// stands in for it, are held to these. Zero for no limit.
  unsigned BlockThreads = 0;
  unsigned Registers = 0;
  /// The original may not stand in.
  bool HasNoFallback = false;

  bool needsCopy() const { return BlockThreads != 0 || Registers != 0; }
  auto operator<=>(const Limits &) const = default;
};

/// The order in which threads go on from a cut.
struct Order {
  static constexpr size_t MostKeys = 2;
  static constexpr unsigned LeastBins = 2;
  static constexpr unsigned UsualBins = 1 << 16;
  static constexpr unsigned MostBins = 1 << 18;

  /// Numbers in scope at the cut, such as `p.energy`. The first counts most.
  std::vector<std::string> Keys;
  /// How many different values of the keys are told apart.
  unsigned Bins = UsualBins;
  /// A thread stays among its neighbours in the grid.
  bool IsLocal = false;

  auto operator<=>(const Order &) const = default;
};

/// The values of integer arguments, by names such as `model.order`.
using Constants = std::map<std::string, int64_t>;

/// Statements are lists of ids in memory, and of names in the plan file.
template <typename Statements> struct BasicCut {
  /// The cut stands before this statement, or after it.
  Statements::value_type At{};
  bool IsAfter = false;
  /// With IsAfter: stores at or before At, in its block, that wait for the
  /// stage after the cut. The statements that feed them follow by themselves.
  Statements Outputs;
  /// If not zero, a thread suspends here only once its stage has passed such
  /// cuts this often.
  unsigned Every = 0;
  MappingKind Regrouping = NoRegrouping;
  plan::Order Order;

  void sortBy(plan::Order Wanted) {
    Regrouping = MappingKind::Sorted;
    Order = std::move(Wanted);
  }

  auto operator<=>(const BasicCut &) const = default;
};

template <typename Statements> struct BasicAssumptions {
  /// The first statement of each arm that the launch does not lead to.
  Statements LeftOut;
  /// For each multiprocessor, where the plan's own figure is too low.
  unsigned LeastThreads = 0;
  plan::Constants Constants;
  /// For each multiprocessor. Zero for no limit.
  unsigned MostThreads = 0;

  auto operator<=>(const BasicAssumptions &) const = default;
};

constexpr unsigned LeastLanes = 2;
constexpr unsigned MostLanes = 32;
/// The lists of one warp then take all of a block's static shared memory.
constexpr unsigned MostListBytes = 1536;

/// Several lanes stand in for each thread, and share the iterations of loops.
template <typename Statements> struct BasicTeam {
  /// Zero for no team.
  unsigned Lanes = 0;
  Statements Loops;
  /// The launch must give this many to each loop that the wrapper can count.
  unsigned LeastIterations = 0;
  /// The declarations of the local arrays that its lanes have in common, in
  /// shared memory.
  Statements Arrays;
  /// Of shared memory, in which each lane lists the terms of its inner loops.
  unsigned ListBytes = 0;

  auto operator<=>(const BasicTeam &) const = default;
};

template <typename Statements> struct BasicSettings {
  /// Loops that must not be unrolled.
  Statements Rolled;
  /// Statements whose calls must not be inlined.
  Statements Outlined;
  /// The declarations of the locals that live in scratch.
  Statements Moved;
  /// Of a loop of unknown length, before a stage finishes it. Zero for the
  /// default.
  unsigned Rounds = 0;
  /// The most in one batch. Zero for no limit.
  unsigned BatchBlocks = 0;
  /// One for each stage, or none.
  std::vector<StageSettings> Stages;
  /// Loops that are unrolled in full.
  Statements Unrolled;
  /// The tables that become static, by model::Table::Name.
  std::vector<std::string> StaticTables;
  /// The callees that are copied from other source files, by name.
  std::vector<std::string> Copied;
  BasicTeam<Statements> Team;

  bool hasEdits() const {
    return !Unrolled.empty() || !StaticTables.empty() || !Copied.empty();
  }
  auto operator<=>(const BasicSettings &) const = default;
};

template <typename Statements> struct BasicVariant {
  BasicAssumptions<Statements> Assumes;
  std::vector<BasicCut<Statements>> Cuts;
  BasicSettings<Statements> Settings;

  bool hasTeam() const { return Settings.Team.Lanes != 0; }
  bool isForSmallGrids() const { return hasTeam() || Assumes.MostThreads; }
  /// A launch that its arms and constants fit may still pass it by.
  bool dependsOnSize() const {
    return Assumes.LeastThreads || Assumes.MostThreads ||
           Settings.Team.LeastIterations;
  }
  auto operator<=>(const BasicVariant &) const = default;
};

template <typename Statements> struct BasicPlan {
  /// The first whose assumptions hold runs. If none does, the original runs.
  std::vector<BasicVariant<Statements>> Variants;
  /// What selects the arms is in device memory. All variants are launched, and
  /// all but one leave at once.
  bool IsSelectedOnDevice = false;
  /// For each multiprocessor. A smaller grid runs only a variant with
  /// MostThreads.
  unsigned LeastThreads = 0;
  plan::Limits Limits;

  bool leavesOutArms() const {
    return std::ranges::any_of(Variants, [](const auto &Variant) {
      return !Variant.Assumes.LeftOut.empty();
    });
  }
  bool hasConstants() const {
    return std::ranges::any_of(Variants, [](const auto &Variant) {
      return !Variant.Assumes.Constants.empty();
    });
  }
  bool hasTeam() const {
    return std::ranges::any_of(
        Variants, [](const auto &Variant) { return Variant.hasTeam(); });
  }
  bool servesSmallGrids() const {
    return std::ranges::any_of(Variants, [](const auto &Variant) {
      return Variant.isForSmallGrids();
    });
  }
  /// The largest of its variants' MostThreads.
  unsigned mostSmallThreads() const {
    unsigned Most = 0;
    for (const auto &Variant : Variants)
      Most = std::max(Most, Variant.Assumes.MostThreads);
    return Most;
  }
  bool assumesArguments() const { return leavesOutArms() || hasConstants(); }
  /// The whole kernel, with other settings.
  bool isUncut() const {
    return Variants.size() == 1 && Variants[0].Cuts.empty() &&
           !assumesArguments() && !hasTeam();
  }
  /// Those of all variants, in order.
  std::vector<StageSettings> stageSettings() const {
    std::vector<StageSettings> All;
    for (const auto &Variant : Variants)
      All.insert(All.end(), Variant.Settings.Stages.begin(),
                 Variant.Settings.Stages.end());
    return All;
  }
  /// \p All has as many as stageSettings.
  void setStageSettings(const std::vector<StageSettings> &All) {
    assert(All.size() == stageSettings().size());
    auto Next = All.begin();
    for (auto &Variant : Variants)
      for (StageSettings &Stage : Variant.Settings.Stages)
        Stage = *Next++;
  }

  auto operator<=>(const BasicPlan &) const = default;
};

using StatementIds = std::set<model::StatementId>;
using Cut = BasicCut<StatementIds>;
using Team = BasicTeam<StatementIds>;
using Assumptions = BasicAssumptions<StatementIds>;
using Variant = BasicVariant<StatementIds>;
using Plan = BasicPlan<StatementIds>;

/// Those of StatementNames.h.
using Names = std::vector<std::string>;
using NamedCut = BasicCut<Names>;
using NamedTeam = BasicTeam<Names>;
using NamedVariant = BasicVariant<Names>;
using NamedPlan = BasicPlan<Names>;

/// The threshold of a plan that is predicted to lose at every size.
constexpr unsigned NeverWorthwhile = ~0U;

} // namespace ksplit::plan

#endif
