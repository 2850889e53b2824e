// Where printed text came from. In the copy of a stage that is parsed again,
// comments around each piece of the user's text say so.
#ifndef KSPLIT_MODEL_ORIGIN_H
#define KSPLIT_MODEL_ORIGIN_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace ksplit::model {

/// Bytes from the start of a function's body, so that it holds wherever the
/// function stands. After the position of an #include comes that in its file.
using Position = llvm::SmallVector<unsigned, 2>;

struct Origin {
  /// In Kernel::Functions.
  unsigned Function = 0;
  /// Empty if ksplit wrote all of the text.
  Position Begin;
  Position End;
  /// A pack expansion makes several parts of one text: which of them it is.
  std::optional<unsigned> Element;
};

/// What a piece of text is of its Origin.
enum class Piece {
  Whole,
  /// Of a loop.
  Header,
  Test,
  Step,
  /// It stands for the result of an expanded call, and has no Origin.
  Result,
};

std::string marked(llvm::StringRef Text, Piece Kind, const Origin &From = {});

struct Mark {
  Piece Kind = Piece::Whole;
  Origin From;
  /// Of the piece in the printed text.
  unsigned Begin = 0;
  unsigned End = 0;
};

/// In the order in which they begin.
std::vector<Mark> marksIn(llvm::StringRef Printed);

} // namespace ksplit::model

#endif
