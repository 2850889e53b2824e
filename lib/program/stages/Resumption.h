// The untrimmed statements of one stage: what it replays of the history, then
// the rest of the kernel up to the next cuts. In a loop, the rest of the
// current iteration comes before the loop itself:
//
//   for (i = 0; i < n; ++i) {      restore i; b();
//     a();                         for (++i; i < n; ++i) {
//     // ksplit: cut                 a(); save i; suspend;
//     b();                         }
//   }
#ifndef KSPLIT_PROGRAM_STAGES_RESUMPTION_H
#define KSPLIT_PROGRAM_STAGES_RESUMPTION_H

#include "program/frame/Crossing.h"

namespace ksplit::program {

class Resumer {
public:
  Resumer(const model::Kernel &Kernel, const Placement &Placed,
          const std::vector<Field> &Fields);

  analysis::Node start() const { return ahead(Placed.Root, false); }

  struct Request {
    const History &Past;
    const model::Statement *Finishes = nullptr;
    /// Null for only what follows the cut.
    const Crossing *How = nullptr;
    std::set<unsigned> Restored;
  };
  analysis::Node resume(const Request &Asked) const {
    return resume(Placed.Root, 0, Asked, false);
  }

private:
  using Node = analysis::Node;

  Node leave() const;
  void appendAhead(llvm::ArrayRef<Node> Statements, bool KeepsLabels,
                   bool PassesCuts, Node &Block) const;
  Node ahead(const Node &Source, bool PassesCuts) const;
  Node again(const Node &Source, const History &Past, bool ReplaysGuards) const;
  bool onlyNames(const Node &Code) const;
  void appendReplay(const Node &Block, unsigned End, const Request &Asked,
                    Node &Copy) const;
  Node resume(const Node &Outer, unsigned Level, const Request &Asked,
              bool PassesCuts) const;
  Node resumeLoop(const Node &Loop, unsigned Level, const Request &Asked,
                  bool PassesCuts) const;

  const model::Kernel &Kernel;
  const Placement &Placed;
  const std::vector<Field> &Fields;
  std::set<model::StatementId> Deferred;
};

analysis::Node withoutChildren(const analysis::Node &Whole);

} // namespace ksplit::program

#endif
