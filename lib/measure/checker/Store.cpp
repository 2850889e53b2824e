#include "Store.h"
#include "Driver.h"
#include <cstring>
#include <fstream>

namespace ksplit::checker {
namespace {

/// One thread a byte: if (i < bytes && left[i] != right[i]) *flag = 1.
constexpr const char *DifferKernel = R"(
.version 7.0
.target sm_50
.address_size 64
.visible .entry differ(.param .u64 left, .param .u64 right, .param .u64 bytes,
                       .param .u64 flag) {
  .reg .pred %done;
  .reg .u32 %block, %size, %thread, %mine, %theirs;
  .reg .u64 %index, %at;
  mov.u32 %block, %ctaid.x;
  mov.u32 %size, %ntid.x;
  mov.u32 %thread, %tid.x;
  mad.lo.u32 %thread, %block, %size, %thread;
  cvt.u64.u32 %index, %thread;
  ld.param.u64 %at, [bytes];
  setp.ge.u64 %done, %index, %at;
  @%done ret;
  ld.param.u64 %at, [left];
  add.u64 %at, %at, %index;
  ld.u8 %mine, [%at];
  ld.param.u64 %at, [right];
  add.u64 %at, %at, %index;
  ld.u8 %theirs, [%at];
  setp.eq.u32 %done, %mine, %theirs;
  @%done ret;
  ld.param.u64 %at, [flag];
  st.u8 [%at], 1;
  ret;
})";

constexpr const char *Unreadable = "memory cannot be read";

/// Linux grants any allocation and kills the process later, so ask first.
uint64_t spareHostBytes() {
  std::ifstream Figures("/proc/meminfo");
  uint64_t Kibibytes = 0;
  for (std::string Word; Figures >> Word;)
    if (Word == "MemAvailable:" && Figures >> Kibibytes)
      return Kibibytes * 1024 / 4 * 3;
  return UINT64_MAX;
}

/// Leaves room for the splits' scratch and stacks.
uint64_t spareDeviceBytes() {
  constexpr size_t Reserve = size_t(1) << 30;
  size_t Free = 0;
  size_t Total = 0;
  return cuMemGetInfo(&Free, &Total) == CUDA_SUCCESS && Free > Reserve
             ? (Free - Reserve) / 2
             : 0;
}

unsigned char *onHost(uint64_t Address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's addresses are integers.
  return reinterpret_cast<unsigned char *>(Address);
}

const unsigned char *fetch(const Stretch &Where, Content &Buffer) {
  if (Where.OnHost)
    return onHost(Where.Address);
  Buffer.resize(std::max<size_t>(Buffer.size(), Where.Bytes));
  require(cuMemcpyDtoH(Buffer.data(), Where.Address, Where.Bytes), Unreadable);
  return Buffer.data();
}

} // namespace

const unsigned char *Copy::read(Content &Buffer) const {
  return OnDevice ? fetch({OnDevice, Bytes, false, true}, Buffer)
                  : OnHost.data();
}

Store::Store() : SpareHostBytes(spareHostBytes()) {
  if (cuCtxGetCurrent(&Context) == CUDA_SUCCESS &&
      cuCtxGetDevice(&Device) == CUDA_SUCCESS &&
      cuModuleLoadData(&Module, DifferKernel) == CUDA_SUCCESS &&
      cuModuleGetFunction(&Differ, Module, "differ") == CUDA_SUCCESS)
    SpareDeviceBytes = spareDeviceBytes();
}

Store::~Store() {
  for (CUdeviceptr Address : Allocated)
    cuMemFree(Address);
  if (Module)
    cuModuleUnload(Module);
}

Stretch Store::locate(uint64_t Address, uint64_t Bytes,
                      const Allocation &Within) const {
  CUdeviceptr Reached = 0;
  int Ordinal = -1;
  bool IsNear =
      !Within.OnHost && (!Within.Owner || Within.Owner == Context) &&
      cuPointerGetAttribute(&Reached, CU_POINTER_ATTRIBUTE_DEVICE_POINTER,
                            Address) == CUDA_SUCCESS &&
      cuPointerGetAttribute(&Ordinal, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                            Address) == CUDA_SUCCESS;
  return {Address, Bytes, Within.OnHost,
          IsNear && Reached == Address && Ordinal == Device};
}

CUdeviceptr Store::allocate(uint64_t Bytes) {
  if (auto Spare = Unused.extract(Bytes))
    return Spare.mapped();
  CUdeviceptr Fresh = 0;
  if (Bytes > SpareDeviceBytes || cuMemAlloc(&Fresh, Bytes) != CUDA_SUCCESS)
    return 0;
  SpareDeviceBytes -= Bytes;
  return Allocated.emplace_back(Fresh);
}

Copy Store::keep(const Stretch &Where) {
  Copy Stored;
  Stored.Bytes = Where.Bytes;
  Stored.OnDevice = Where.IsNear ? allocate(Where.Bytes) : 0;
  if (Stored.OnDevice) {
    require(cuMemcpyDtoD(Stored.OnDevice, Where.Address, Where.Bytes),
            Unreadable);
  } else if (Where.Bytes <= SpareHostBytes) {
    SpareHostBytes -= Where.Bytes;
    const unsigned char *From = fetch(Where, Staging);
    Stored.OnHost.assign(From, From + Where.Bytes);
  } else {
    throw std::runtime_error("the host has no room for copies of the GPU's "
                             "memory; run a smaller problem");
  }
  Stored.Lease = {nullptr,
                  [this, At = Stored.OnDevice, Bytes = Where.Bytes](void *) {
                    if (At)
                      Unused.emplace(Bytes, At);
                    else
                      SpareHostBytes += Bytes;
                  }};
  return Stored;
}

void Store::putBack(const Copy &Kept, const Stretch &Where) {
  if (Where.OnHost)
    std::memcpy(onHost(Where.Address), Kept.OnHost.data(), Where.Bytes);
  else
    require(Kept.OnDevice
                ? cuMemcpyDtoD(Where.Address, Kept.OnDevice, Where.Bytes)
                : cuMemcpyHtoD(Where.Address, Kept.OnHost.data(), Where.Bytes),
            "memory cannot be restored");
}

std::vector<size_t> Store::findDifferent(
    const std::vector<std::pair<Stretch, const Copy *>> &Pairs) {
  constexpr unsigned Block = 1024;
  Content Differs(Pairs.size());
  CUdeviceptr Flags = Pairs.empty() ? 0 : allocate(Pairs.size());
  if (Flags)
    require(cuMemsetD8(Flags, 0, Pairs.size()), Unreadable);
  std::vector<size_t> Different;
  Content Buffer;
  for (size_t Index = 0; Index < Pairs.size(); ++Index) {
    auto [Where, Kept] = Pairs[Index];
    CUdeviceptr Other = Kept->OnDevice;
    CUdeviceptr Flag = Flags + Index;
    void *Arguments[] = {&Where.Address, &Other, &Where.Bytes, &Flag};
    if (Flags && Other)
      require(cuLaunchKernel(Differ, (Where.Bytes + Block - 1) / Block, 1, 1,
                             Block, 1, 1, 0, nullptr, Arguments, nullptr),
              Unreadable);
    else if (std::memcmp(fetch(Where, Staging), Kept->read(Buffer),
                         Where.Bytes) != 0)
      Different.push_back(Index);
  }
  if (Flags) {
    require(cuMemcpyDtoH(Differs.data(), Flags, Pairs.size()), Unreadable);
    Unused.emplace(Pairs.size(), Flags);
  }
  for (size_t Index = 0; Index < Pairs.size(); ++Index)
    if (Differs[Index])
      Different.push_back(Index);
  return Different;
}

} // namespace ksplit::checker
