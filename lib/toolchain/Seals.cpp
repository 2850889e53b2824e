#include "toolchain/Seals.h"
#include "runtime/digest.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Object/ObjectFile.h"

namespace ksplit::toolchain {
namespace detail = ksplit2::detail;

static detail::Bytes bytesOf(llvm::StringRef Text) {
  return {Text.bytes_begin(), Text.size()};
}

std::string fatBinaryOf(llvm::StringRef Object) {
  auto File = llvm::expectedToOptional(
      llvm::object::ObjectFile::createELFObjectFile({Object, "object"}));
  if (!File)
    return "";
  for (const llvm::object::SectionRef &Each : (*File)->sections())
    if (auto Name = llvm::expectedToOptional(Each.getName());
        Name == ".nv_fatbin" || Name == "__nv_relfatbin")
      return llvm::expectedToOptional(Each.getContents()).value_or("").str();
  return "";
}

std::set<uint64_t> sealsOf(const std::string &Name, llvm::StringRef FatBinary,
                           llvm::StringRef Linked) {
  auto Images = detail::imagesIn(bytesOf(FatBinary));
  auto LinkedImages = detail::imagesIn(bytesOf(Linked));
  std::set<uint64_t> Seals;
  for (detail::Image &Each : Images) {
    // The wrapper looks at PTX only where there is no machine code for it.
    if (Each.isPtx() && llvm::any_of(Images, [&](const detail::Image &Other) {
          return Other.isMachineCode() &&
                 Other.architecture() == Each.architecture();
        }))
      continue;
    if (uint64_t Seal = detail::sealOf(Name.c_str(), Each, LinkedImages))
      Seals.insert(Seal);
  }
  return Seals;
}

} // namespace ksplit::toolchain
