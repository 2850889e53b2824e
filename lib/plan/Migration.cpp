#include "plan/Migration.h"
#include "plan/PlanYaml.h"

namespace ksplit::plan {
namespace {
enum class Schedule { Original, Chain, Queue, Dispatch, DeviceDispatch };
} // namespace
} // namespace ksplit::plan

template <> struct llvm::yaml::ScalarEnumerationTraits<ksplit::plan::Schedule> {
  static void enumeration(IO &Text, ksplit::plan::Schedule &Value) {
    using enum ksplit::plan::Schedule;
    Text.enumCase(Value, "original", Original);
    Text.enumCase(Value, "chain", Chain);
    Text.enumCase(Value, "queue", Queue);
    Text.enumCase(Value, "dispatch", Dispatch);
    Text.enumCase(Value, "device-dispatch", DeviceDispatch);
    if (Text.matchEnumFallback())
      Text.setError("the schedules are original, chain, queue, dispatch and "
                    "device-dispatch");
  }
};

namespace ksplit::plan {

void readVersion1(llvm::yaml::IO &Text, StoredPlan &Entry) {
  Schedule Kind = Schedule::Original;
  NamedVariant Only;
  mapEntryHead(Text, Entry);
  if (!Entry.Fingerprint.empty())
    Entry.FingerprintVersion = 1;
  Text.mapOptional("schedule", Kind);
  mapCutsAndSettings(Text, Only);
  Text.mapOptional("least-threads", Entry.Plan.LeastThreads, 0U);
  Text.mapOptional("measured", Entry.Measured);

  if (Kind == Schedule::Chain || Kind == Schedule::Queue) {
    for (NamedCut &Cut : Only.Cuts)
      if (Kind == Schedule::Queue)
        Cut.Regrouping = MappingKind::Queued;
    Entry.Plan.Variants = {Only};
    return;
  }
  bool IsOriginal = Kind == Schedule::Original;
  for (auto [Key, IsSet] :
       {std::pair("cuts", !Only.Cuts.empty()),
        {"rolled", !Only.Settings.Rolled.empty()},
        {"noinline", !Only.Settings.Outlined.empty()},
        {"rounds", Only.Settings.Rounds != 0},
        {"batch", Only.Settings.BatchBlocks != 0},
        {"stages", IsOriginal && !Only.Settings.Stages.empty()}})
    if (IsSet)
      Entry.IdleKeys[Key] =
          IsOriginal
              ? "the entry keeps the original"
              : "it goes with a chain or a queue, and not with a dispatch";
  if (IsOriginal)
    return;
  // That version did not store the arms.
  Entry.PlannerPicksArms = true;
  Entry.Plan.IsSelectedOnDevice = Kind == Schedule::DeviceDispatch;
  for (const StageSettings &Stage : Only.Settings.Stages)
    Entry.Plan.Variants.emplace_back().Settings.Stages = {Stage};
}

void movePlacesFromVersion1(StoredPlan &Entry) {
  std::map<std::string, Location> &Places = Entry.Places.ByPath;
  for (const auto &[Path, Where] : std::map(Places)) {
    llvm::StringRef Rest = Path;
    size_t Stage = 0;
    if (Path == "schedule")
      Places["variants"] = Places["arms"] = Where;
    else if (!Entry.PlannerPicksArms)
      Places["variants/0/" + Path] = Where;
    else if (Rest.consume_front("stages/") && !Rest.consumeInteger(10, Stage))
      Places["variants/" + std::to_string(Stage) + "/stages/0" + Rest.str()] =
          Where;
  }
}

} // namespace ksplit::plan
