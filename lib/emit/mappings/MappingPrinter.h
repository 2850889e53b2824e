// How a stage is launched under one mapping, and how it then finds the user's
// threads. plan/Mappings.def lists them.
#ifndef KSPLIT_EMIT_MAPPINGS_MAPPINGPRINTER_H
#define KSPLIT_EMIT_MAPPINGS_MAPPINGPRINTER_H

#include "emit/Site.h"
#include "emit/Writer.h"

namespace ksplit::emit {

struct FrameMember {
  std::string Type;
  std::string Name;
  /// A method that takes the lane.
  std::string Start;
};

/// Some text of a statement, and what stands in its place.
struct Replacement {
  size_t Offset = 0;
  size_t Length = 0;
  std::string Text;
};

/// What prints the user's statements, for a mapping that puts steps among them.
class BodyPrinter {
public:
  virtual ~BodyPrinter() = default;

  virtual void printChildren(const analysis::Node &Block) = 0;
  virtual void printReplacing(const analysis::Node &Code,
                              std::vector<Replacement> Parts) = 0;
  /// A new name for a local, and the same again for the same \p Key.
  virtual std::string nameFor(const std::string &Wish, size_t Key) = 0;
};

class MappingPrinter {
public:
  virtual ~MappingPrinter() = default;

  /// Those that follow the user's.
  virtual std::vector<std::string> parameters(const StageSite &Site) const = 0;
  /// The one of those that knows the batch.
  virtual const char *batchHolder() const { return "threads"; }
  /// What stands before and after the user's statements.
  virtual void printEntry(const StageSite &Site, Writer &Out) const = 0;
  virtual void printExit(const StageSite &, Writer &) const {}
  /// For a node of Role::OfMapping.
  virtual void printStep(const StageSite &, const analysis::Node &,
                         BodyPrinter &, Writer &) const {
    llvm_unreachable("this mapping adds no steps");
  }
  /// The wrapper's call. \p Operands are the stage and the user's arguments.
  virtual std::string launch(const StageSite &Site,
                             const std::string &Operands) const = 0;
  /// That launch is the user's own, with another kernel.
  virtual bool launchesAsWritten(const StageSite &) const { return false; }
  /// Its own lines declare no name that nvcc could call unused.
  virtual bool drawsNoWarning(const StageSite &) const { return false; }
  /// The stage's comment, where its lines do not say enough. It is given the
  /// place of the cut, such as "line 7".
  virtual std::string describe(const StageSite &, const std::string &) const {
    return "";
  }

  /// Of a regrouping: the call by which a thread is handed over at a cut.
  virtual std::string handOver(const StageSite &, unsigned) const { return ""; }
  /// Of a regrouping: its own member of the frame, and what each thread of the
  /// first stage does to that.
  virtual std::optional<FrameMember> frameMember() const {
    return std::nullopt;
  }
  /// The runtime's kernels that its launch needs.
  virtual std::string helpers() const { return ""; }
  /// If not empty, the variant gets a type of this name. Its member `Grid`
  /// launches the stages.
  virtual llvm::StringRef typeName() const { return ""; }
  /// If not, the type is written out where it is needed.
  virtual bool needsTypeName(const program::Variant &) const { return true; }
  virtual std::string type(const program::Variant &,
                           const VariantNames &) const {
    return "";
  }
};

const MappingPrinter &printerOf(plan::MappingKind Kind);

/// The one with a typeName among those of the stages, or null.
const MappingPrinter *declarerOf(const program::Variant &Variant);

std::vector<FrameMember> frameMembersOf(const program::Variant &Variant);

#define MAPPING(Kind, Name) const MappingPrinter &printerOf##Kind();
#include "plan/Mappings.def"

// What the mappings have in common.

struct StandIn {
  std::string Type;
  std::string Name;
  std::string Value;
};

/// Whether a parameter has the name of threadIdx or the like, so that the
/// runtime's macros cannot declare those.
bool hidesBuiltin(const model::Kernel &Kernel);

/// Declares them one by one, but for those that a parameter hides. If none is
/// hidden, \p Macro does all that.
void printStandIns(const StageSite &Site, llvm::ArrayRef<StandIn> StandIns,
                   const std::string &Macro, Writer &Out);

/// For the runtime's Thread in `thread`, which is one of \p Threads.
void printThreadStandIns(const StageSite &Site, const std::string &Threads,
                         Writer &Out);

/// The entry of a stage whose parameter `threads` gives each GPU thread one of
/// the user's, or none.
void printOwnThread(const StageSite &Site, Writer &Out);

/// Of a function that holds the statements, and runs for several threads.
std::string lambdaHead(const StageSite &Site, const std::string &Parameter);

/// Ends \p Call with such a function, for \p Threads of type \p Type, and opens
/// it with the stand-ins in scope.
void openThreadLambda(const StageSite &Site, const llvm::Twine &Call,
                      const std::string &Threads, const std::string &Type,
                      Writer &Out);
/// Whether that function gets its stand-ins as parameters, from a macro.
bool takesStandIns(const StageSite &Site);

/// A callee reads blockIdx, where no local can stand in for it. The stage is
/// launched on the whole grid, and the blocks outside the batch leave.
bool needsAllBlocks(const StageSite &Site);

} // namespace ksplit::emit

#endif
