// A subprocess whose two output streams stay apart, as build tools read them
// so.
#ifndef KSPLIT_SUPPORT_STREAMS_H
#define KSPLIT_SUPPORT_STREAMS_H

#include "support/Process.h"

namespace ksplit {

struct Streams {
  int Status = 0;
  std::string Out;
  std::string Err;

  /// Prints both as this process's own, and returns a status to exit with.
  int replay() const;
};

/// In this process's folder, and with no deadline.
llvm::Expected<Streams> runApart(const Command &What);

} // namespace ksplit

#endif
