#include "program/teams/StepMaker.h"

namespace ksplit::program {
using namespace analysis;
using namespace model;

Node newScope() {
  Node Block;
  Block.IsScope = Block.IsRearranged = true;
  return Block;
}

Node StepMaker::step(TeamStep Step) {
  using enum TeamStep::Sort;
  Node Made = newScope();
  Made.Part = Role::OfMapping;
  Made.Tag = Built.Steps.size();
  if (!llvm::is_contained({Round, Lead, IfMarked, ForEachEntry, Scope},
                          Step.Kind)) {
    Made.Kind = Shape::Code;
    Made.Own = std::make_shared<Effects>();
  }
  if (llvm::is_contained({Save, Restore}, Step.Kind))
    Made.Mentions = {Kernel.Places[Step.Item].Owner};
  if (Step.Kind == Array)
    Made.Declares = {Step.Item};
  if (Step.Kind == Initialize)
    Made.Declares = {Kernel.Places[Step.Item].Owner};
  Built.Steps.push_back(std::move(Step));
  return Made;
}

unsigned StepMaker::handover(Handover Value) {
  Built.Handovers.push_back(std::move(Value));
  return Built.Handovers.size() - 1;
}

unsigned StepMaker::handoverOf(PlaceId Id,
                               llvm::ArrayRef<ConstantLoop> Indices) {
  const Place &Slot = Kernel.Places[Id];
  return handover({Handover::Sort::Value,
                   Kernel.Variables[Slot.Owner].Name + Slot.Path.value_or(""),
                   Slot.Type, static_cast<unsigned>(Slot.Size), Indices});
}

} // namespace ksplit::program
