// Tells whether the stages were made from the kernel that this program holds.
#ifndef KSPLIT2_RUNTIME_SEAL_CUH
#define KSPLIT2_RUNTIME_SEAL_CUH

#include "digest.h"

#ifdef __NVCC__
// nvcc appends this to each file.
extern "C" const unsigned long long fatbinData[];
#endif
#if defined(__NVCC__) && defined(__CUDACC_RDC__)
// The linker's names for the ends of a section.
extern "C" const unsigned char __start___nv_relfatbin[]
    __attribute__((weak, visibility("hidden")));
extern "C" const unsigned char __stop___nv_relfatbin[]
    __attribute__((weak, visibility("hidden")));
#endif

namespace ksplit2 {

struct DeviceCode {
  /// The fat binary of one file.
  detail::Bytes own;
  /// With -rdc, those of all files.
  detail::Bytes linked;
};

/// Static, because each file has its own.
static inline DeviceCode ownCode() {
  DeviceCode code;
#ifdef __NVCC__
  code.own = detail::fatBinaryAt(fatbinData);
#endif
#if defined(__NVCC__) && defined(__CUDACC_RDC__)
  code.linked = {__start___nv_relfatbin,
                 size_t(__stop___nv_relfatbin - __start___nv_relfatbin)};
#endif
  return code;
}

namespace detail {

// `validate` builds with other flags, and tells a stale split from the source.
#ifdef KSPLIT_TRUST_STAGES
constexpr bool kChecksSeals = false;
#else
constexpr bool kChecksSeals = true;
#endif

struct Seals {
  DeviceCode code;
  const char *kernel = nullptr;
  /// One for each source file and architecture. None if the stages need no
  /// seal.
  Vector<uint64_t> values;
};

/// The images from which a kernel with these cudaFuncAttributes may have come.
/// If the driver compiled its PTX, machine code for that PTX stands for it.
inline Vector<Image> imagesInUse(Bytes own, int binaryVersion, int ptxVersion) {
  Vector<Image> found[3];
  for (const Image &each : imagesIn(own)) {
    if (each.isMachineCode() && each.architecture() == binaryVersion)
      found[0].add(each);
    else if (each.isMachineCode() && each.architecture() == ptxVersion)
      found[1].add(each);
    else if (each.isPtx() && each.architecture() == ptxVersion)
      found[2].add(each);
  }
  return found[!found[0].empty() ? 0 : !found[1].empty() ? 1 : 2];
}

/// False also if the code cannot be read.
inline bool bearsSeal(const Seals &seals, int binaryVersion, int ptxVersion) {
  Vector<Image> linked = imagesIn(seals.code.linked);
  Vector<Image> images = imagesInUse(seals.code.own, binaryVersion, ptxVersion);
  for (Image &image : images) {
    uint64_t found = sealOf(seals.kernel, image, linked);
    bool matches = false;
    for (uint64_t each : seals.values)
      matches |= found != 0 && found == each;
    if (!matches)
      return false;
  }
  return !images.empty();
}

} // namespace detail
} // namespace ksplit2

#endif
