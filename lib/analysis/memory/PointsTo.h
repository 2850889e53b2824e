// What each pointer may point to, whatever the order of the statements. Any
// value may hold an address, so that a cast to an integer hides nothing.
#ifndef KSPLIT_ANALYSIS_MEMORY_POINTSTO_H
#define KSPLIT_ANALYSIS_MEMORY_POINTSTO_H

#include "model/Kernel.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"

namespace ksplit::analysis {

/// A variable, the memory behind one pointer argument, or any device memory.
using ObjectId = unsigned;

struct Target {
  ObjectId Object = 0;
  /// The bytes of the object that the pointer can reach.
  uint64_t Low = 0;
  uint64_t High = 0;
  std::optional<int64_t> Offset;
  /// It points at a byte of the object, not before or after it.
  bool IsInside = true;

  bool operator==(const Target &) const = default;
};

/// Where a value may have come from.
enum Origin : unsigned {
  FromMemory = 1U << 0,
  FromTransient = 1U << 1,
  FromHeap = 1U << 2,
  /// Or from the block's.
  FromThreadIndex = 1U << 3,
};

struct Value {
  /// In the order of their objects, with one for each.
  llvm::SmallVector<Target, 1> Targets;
  unsigned Origins = 0;

  /// Returns whether this changed.
  bool join(const Value &Other);
};

/// How a place gets its value.
struct Definition {
  unsigned Count = 0;
  /// If Count is one and all of it is assigned: from what.
  const model::Expression *Source = nullptr;
  model::PlaceId CopyOf = model::None;
  bool Repeats = false;
};

class PointsTo {
public:
  explicit PointsTo(const model::Kernel &Kernel);

  /// For a Load, Store or Update. It has at least one target.
  const Value &addressOf(const model::Expression &Access) const {
    assert(Addresses.contains(&Access) && "not an access of this kernel");
    return Addresses.at(&Access);
  }
  /// False in a call that was lowered, but that nothing makes.
  bool isAccess(const model::Expression &Code) const {
    return Addresses.contains(&Code);
  }
  const Value &contentOf(model::PlaceId Place) const { return Contents[Place]; }
  const Definition &definitionOf(model::PlaceId Place) const {
    return Definitions[Place];
  }

  /// The places that an access of \p Size bytes may touch.
  llvm::SmallVector<model::PlaceId> placesAt(const Target &At,
                                             uint64_t Size) const;
  /// The place that an access touches for certain, all of it and no more.
  std::optional<model::PlaceId>
  exactPlace(const model::Expression &Access) const;
  /// True if an access of \p Size bytes at \p Address overwrites \p Place.
  bool covers(const Value &Address, uint64_t Size, model::PlaceId Place) const;

  ObjectId anyMemory() const { return AnyMemory; }
  const model::Variable *variableOf(ObjectId Object) const;
  /// The pointer argument that \p Object lies behind, if it does.
  std::optional<model::PlaceId> argumentOf(ObjectId Object) const;
  /// True for a local or a parameter.
  bool isPrivate(ObjectId Object) const;
  /// True if the object's address was stored in memory.
  bool hasEscaped(ObjectId Object) const { return Escaped.contains(Object); }
  const std::set<ObjectId> &escaped() const { return Escaped; }

  /// "x#4", "*p#0" for what lies behind an argument, or "any".
  std::string dumpObject(ObjectId Object) const;
  /// Where each place may point, and the objects that have escaped.
  void dump(llvm::raw_ostream &Out) const;

private:
  void visit(const model::Statement &Part);
  Value visit(const model::Expression &Code);
  Value visitOffset(const model::Expression &Code);
  Value visitWrite(const model::Expression &Write);
  Value resolve(const model::Expression &Access);
  Value read(const Value &Address, const model::Expression &Access) const;
  bool copyByPlace(const model::Expression &Write, const Value &Address);

  const model::Kernel &Kernel;
  ObjectId AnyMemory;
  std::vector<Value> Contents;
  std::vector<Definition> Definitions;
  llvm::DenseMap<const model::Expression *, Value> Addresses;
  std::set<ObjectId> Escaped;
  bool Changed = false;
  /// An address with no target yet may gain one; in the end it is unknown.
  bool IsSettled = false;
  bool InLoop = false;
};

} // namespace ksplit::analysis

#endif
