#include "model/Kernel.h"

namespace ksplit::model {

std::string freshName(const Kernel &In, const std::string &Wish,
                      std::set<std::string> &Taken) {
  std::string Name = Wish;
  for (unsigned Number = 2;
       In.Identifiers->contains(Name) || !Taken.insert(Name).second; ++Number)
    Name = Wish + "_" + std::to_string(Number);
  return Name;
}

} // namespace ksplit::model
