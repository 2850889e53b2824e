// What an expression does, with addresses made explicit: `a[i] = s.x` is a
// Store to an Offset of a Load of the Address of `a`.
#ifndef KSPLIT_MODEL_EXPRESSION_H
#define KSPLIT_MODEL_EXPRESSION_H

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ksplit::model {

using VariableId = unsigned;
using CallId = unsigned;

/// What an operation does besides computing a value.
enum Trait : unsigned {
  Barrier = 1U << 0,
  WarpCollective = 1U << 1,
  Fence = 1U << 2,
  Atomic = 1U << 3,
  Volatile = 1U << 4,
  /// printf, assert, a trap, volatile assembly: must happen once.
  Output = 1U << 5,
  /// A clock, the multiprocessor's number or the active mask.
  Transient = 1U << 6,
  Heap = 1U << 7,
  Asynchronous = 1U << 8,
  Cluster = 1U << 9,
  GridWide = 1U << 10,
  DeviceLaunch = 1U << 11,
  /// An unseen callee, an indirect call or unknown assembly.
  Unknown = 1U << 12,
  /// An approximate instruction, or a routine built on one. The compiler folds
  /// it exactly for a constant argument, with another last bit.
  Approximate = 1U << 13,
  ReadsThreadIndex = 1U << 14,
  ReadsBlockIndex = 1U << 15,
  /// The result may point anywhere in device memory.
  MakesPointer = 1U << 16,
  /// A load that goes past the first cache, or one in assembly.
  Uncached = 1U << 17,
  /// A barrier that only a part of the block waits at.
  PartialBarrier = 1U << 18,
  /// An access in assembly whose address is one of shared memory.
  InSharedSpace = 1U << 19,
  /// The result is the operand, read as another type.
  KeepsBits = 1U << 20,
  /// Stands for a callee's arithmetic. The result may depend on all of the
  /// operands, on some of them or on none.
  Summarized = 1U << 21,
};
using Traits = unsigned;

constexpr Traits Collective = Barrier | WarpCollective;
/// After these, another thread's stores may be seen without a race.
constexpr Traits Synchronizing = Collective | Fence | Atomic | Volatile;
/// A read with one of these may see another thread's store each time.
constexpr Traits Polling = Atomic | Volatile | Uncached;
/// These run exactly once and in order.
constexpr Traits Observable = Synchronizing | Output | Transient | Heap |
                              Asynchronous | Cluster | GridWide | DeviceLaunch |
                              Unknown;

/// How the first operand of a comparison stands to the second.
enum Ordering : unsigned { Less = 1U << 0, Equal = 1U << 1, Greater = 1U << 2 };

/// The Id of an atomic Update, whose value is the old one. Its operands are
/// those of atomicAdd and its kin.
enum class AtomicKind { Other, Adds, Subtracts, Exchanges, ComparesAndSwaps };

/// The Text of a Compute that repeats an operand of assembly, to show another
/// way that its value may take.
constexpr std::string_view RepeatedOperand = "again";

enum class Builtin { ThreadIdx, BlockIdx, BlockDim, GridDim };
constexpr std::array<std::string_view, 4> BuiltinNames = {
    "threadIdx", "blockIdx", "blockDim", "gridDim"};

/// Machine instructions per thread, roughly.
struct Cost {
  float Instructions = 0;
  /// Of those, the ones that need the double-precision unit.
  float Doubles = 0;
  /// Clocks that a library routine waits for its own results.
  float Stall = 0;
};

enum class Operation {
  Constant,
  /// Of variable Id.
  Address,
  /// Builtin Id / 3, component Id % 3.
  Builtin,
  /// Size bytes at operand 0. Id may be a key of Kernel::Enumerators.
  Load,
  /// Operand 1 to Size bytes at operand 0.
  Store,
  /// A Store that also reads the old value, such as `+=`.
  Update,
  /// Variable Id starts to exist, with no value.
  Declare,
  /// A pointer plus bytes.
  Offset,
  /// A pointer that stays within the Size bytes of a member array.
  Narrow,
  Add,
  Subtract,
  Multiply,
  /// Between integer types.
  Convert,
  /// Other arithmetic, whose result may keep bits of an address.
  Compute,
  /// Arithmetic whose result is no address: floating point, or a comparison
  /// that holds for the Orderings in Id.
  Reduce,
  /// Operand 1 or operand 2, by operand 0.
  Choice,
  /// All operands in order, with the value of the last.
  Sequence,
  /// Runs the body of call Id.
  Call,
  /// A library function or assembly, named Text.
  Intrinsic,
};

struct Expression {
  Operation Op = Operation::Constant;
  std::vector<Expression> Operands;
  unsigned Id = 0;
  /// Which of its statement's Terms it is, counted from one; else zero.
  unsigned Term = 0;
  /// Zero for an access of unknown extent.
  uint64_t Size = 0;
  /// Of an integer constant.
  std::optional<int64_t> Value;
  /// Of an integer result; Bits is zero for other types.
  uint8_t Bits = 0;
  bool Signed = false;
  /// A floating-point product, which may fuse with an addition that follows.
  bool IsProduct = false;
  /// Text is the C++ operator that gives this integer from its operands, or
  /// "null" or "nonnull" for a test of a pointer.
  bool IsOperator = false;
  /// Text is the comparison of two floats or doubles, "bool" for the test of
  /// one, or "double" for a float that is widened.
  bool IsRealOperator = false;
  /// A Load of only some of its bytes' bits.
  bool IsBitField = false;
  Traits Does = 0;
  Cost Work;
  /// A constant as source text, an intrinsic's name, or an Update's operator.
  std::string Text;
};

} // namespace ksplit::model

#endif
