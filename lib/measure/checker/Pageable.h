// Finds pointers to ordinary host memory, which some GPUs can write and no
// check can save. Plain C++, with no CUDA.
#ifndef KSPLIT_MEASURE_CHECKER_PAGEABLE_H
#define KSPLIT_MEASURE_CHECKER_PAGEABLE_H

#include "Allocations.h"
#include <cstring>
#include <sstream>

namespace ksplit::checker {

class PageableMemory {
public:
  /// \p Maps is as /proc/self/maps. What is \p Tracked does not count.
  PageableMemory(std::istream &Maps, const Allocations &Tracked)
      : Tracked(Tracked) {
    for (std::string Line; std::getline(Maps, Line);) {
      uint64_t Start = 0;
      uint64_t End = 0;
      char Dash = 0;
      std::string Access;
      std::istringstream Fields(Line);
      Fields.imbue(std::locale::classic());
      if (Fields >> std::hex >> Start >> Dash >> End >> Access &&
          Access.find('w') != std::string::npos &&
          Line.find("/dev/nvidia") == std::string::npos)
        Writable[Start] = {End - Start};
    }
  }

  /// True if an aligned word of \p Content, which lies at \p Address, could be
  /// a pointer into it.
  bool isPointedToBy(const void *Content, uint64_t Address,
                     uint64_t Bytes) const {
    uint64_t Word = 0;
    for (uint64_t At = -Address % sizeof Word; At + sizeof Word <= Bytes;
         At += sizeof Word) {
      std::memcpy(&Word, static_cast<const char *>(Content) + At, sizeof Word);
      // No address is zero or has its top byte set, and most data is or has.
      if (Word != 0 && Word >> 56 == 0 && holds(Writable, Word) &&
          !holds(Tracked, Word))
        return true;
    }
    return false;
  }

private:
  const Allocations &Tracked;
  Allocations Writable;
};

} // namespace ksplit::checker

#endif
