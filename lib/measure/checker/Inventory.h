// All the memory that the program's kernels can reach, as its CUDA calls show.
#ifndef KSPLIT_MEASURE_CHECKER_INVENTORY_H
#define KSPLIT_MEASURE_CHECKER_INVENTORY_H

#include "Modules.h"
#include "Surface.h"
#include <cupti.h>

namespace ksplit::checker {

template <class Parameters>
const Parameters &as(const CUpti_CallbackData &Call) {
  return *static_cast<const Parameters *>(Call.functionParams);
}

struct ProgramMemory {
  Allocations Linear;
  std::vector<Surface> Surfaces;
  /// Names other memory that the program has, if it has any.
  std::string Unseen;
};

/// Not thread-safe. Only `list` calls the driver, which a callback may not.
class Inventory {
public:
  /// On entry: by the time a free returns, another thread may have the address.
  void noteEntry(CUpti_CallbackId Id, const CUpti_CallbackData &Call);
  /// Of a call to the driver.
  void noteSuccess(CUpti_CallbackId Id, const CUpti_CallbackData &Call,
                   bool IsCapturing);
  /// Of a cudaGetSymbolAddress.
  void noteSymbolAddress(const CUpti_CallbackData &Call);
  /// Of a cuMemAlloc for ksplit's own use.
  void noteOwnAllocation(const CUpti_CallbackData &Call);
  void noteResource(CUpti_CallbackId Id, const CUpti_ResourceData &Resource,
                    bool IsOwn);

  std::vector<CUcontext> contexts() const;
  /// \p Checked is a kernel of the module that is being checked, or null.
  ProgramMemory list(CUfunction Checked) const;

private:
  struct Context {
    Modules Loaded;
    /// The variables whose address the host has asked for.
    std::set<uint64_t> Addresses;
    /// Each with the mipmapped array that it is a level of, or null.
    std::map<CUarray, CUmipmappedArray> Arrays;
    /// Null for an array that the program did not make.
    std::map<CUsurfObject, CUarray> Surfaces;
  };

  void add(uint64_t Start, const Allocation &What);
  void release(uint64_t Start);
  void noteAllocation(CUpti_CallbackId Id, const CUpti_CallbackData &Call,
                      bool IsCapturing);
  void noteHandle(CUpti_CallbackId Id, const CUpti_CallbackData &Call);
  void removeArrays(CUarray Array, CUmipmappedArray Mipmapped);

  Allocations Memory;
  std::map<CUcontext, Context> Contexts;
  std::set<CUlibrary> Libraries;
  /// As in ProgramMemory.
  std::string Unseen;
};

} // namespace ksplit::checker

#endif
