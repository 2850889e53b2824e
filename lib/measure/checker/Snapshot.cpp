#include "Snapshot.h"
#include "Driver.h"
#include <fstream>

namespace ksplit::checker {
namespace {

constexpr uint64_t PieceBytes = uint64_t(4) << 20;

/// Linux grants any allocation and kills the process later, so ask first.
uint64_t spareHostBytes() {
  std::ifstream Figures("/proc/meminfo");
  uint64_t Kibibytes = 0;
  for (std::string Word; Figures >> Word;)
    if (Word == "MemAvailable:" && Figures >> Kibibytes)
      return Kibibytes * 1024 / 4 * 3;
  return UINT64_MAX;
}

unsigned char *onHost(uint64_t Address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): CUDA's addresses are integers.
  return reinterpret_cast<unsigned char *>(Address);
}

bool holds(const Allocations &Memory, uint64_t Address) {
  auto After = Memory.upper_bound(Address);
  return After != Memory.begin() &&
         Address - std::prev(After)->first < std::prev(After)->second.Bytes;
}

/// The end of an allocation will do, unless unseen memory starts there.
bool isVisible(const Allocations &Memory, uint64_t Address) {
  CUdeviceptr Start = 0;
  size_t Bytes = 0;
  return Address == 0 || holds(Memory, Address) ||
         (holds(Memory, Address - 1) &&
          cuMemGetAddressRange(&Start, &Bytes, Address) != CUDA_SUCCESS);
}

/// A graph's memory between its launches, or a mapping with no access yet.
void dropUnreadable(Allocations &Memory) {
  for (auto Each = Memory.begin(); Each != Memory.end();) {
    char Byte = 0;
    bool Readable = Each->second.OnHost ||
                    cuMemcpyDtoH(&Byte, Each->first, 1) == CUDA_SUCCESS;
    Each = Readable ? std::next(Each) : Memory.erase(Each);
  }
}

void write(uint64_t Address, const Snapshot::Content &Bytes, bool OnHost) {
  if (OnHost)
    std::memcpy(onHost(Address), Bytes.data(), Bytes.size());
  else
    require(cuMemcpyHtoD(Address, Bytes.data(), Bytes.size()),
            "memory cannot be restored");
}

/// A copy from pageable memory returns before it has arrived.
void finishWrites() {
  require(cuCtxSynchronize(), "memory cannot be restored");
}

} // namespace

Snapshot::Snapshot(Allocations Memory, const std::vector<Pointer> &Pointers)
    : SpareHostBytes(spareHostBytes()) {
  dropUnreadable(Memory);
  for (const Pointer &Each : Pointers)
    if (Each.Bytes && !holds(Memory, Each.Address))
      Memory[Each.Address] = {Each.Bytes};
  for (const Pointer &Each : Pointers)
    if (!isVisible(Memory, Each.Address))
      throw std::runtime_error("'" + std::string(Each.Name) +
                               "' points to memory that ksplit cannot see");
  void *Pinned = nullptr;
  require(cuMemAllocHost(&Pinned, PieceBytes), "memory cannot be saved");
  Staging.reset(Pinned);
  for (const auto &[Start, What] : Memory)
    saveAllocation(Start, What, Pointers);
}

/// Each byte is named after the nearest pointer at or below it.
void Snapshot::saveAllocation(uint64_t Start, const Allocation &What,
                              const std::vector<Pointer> &Pointers) {
  std::map<uint64_t, Array> Named;
  for (const Pointer &Each : Pointers) {
    if (Each.Address - Start >= What.Bytes)
      continue;
    Array &Known = Named[Each.Address];
    Known.Name += Known.Name.empty() ? Each.Name : "/" + std::string(Each.Name);
    Known.Atomic |= Each.Atomic;
    if (Known.ElementBytes == 0) {
      Known.ElementBytes = Each.ElementBytes;
      Known.Floating = Each.Floating;
    }
  }
  Named.emplace(Start, Array{"an allocation of " + std::to_string(What.Bytes) +
                             " bytes"});
  for (auto Each = Named.begin(); Each != Named.end(); ++Each) {
    auto Next = std::next(Each);
    saveArray(Each->second, Each->first,
              Next == Named.end() ? Start + What.Bytes : Next->first,
              What.OnHost);
  }
}

void Snapshot::saveArray(Array Named, uint64_t Start, uint64_t End,
                         bool OnHost) {
  const Array &Of = Arrays.emplace_back(std::move(Named));
  for (uint64_t At = Start; At < End; At += PieceBytes) {
    size_t Bytes = std::min(PieceBytes, End - At);
    Pieces.push_back(
        {&Of, At - Start, At, OnHost, keep(read(At, Bytes, OnHost), Bytes)});
  }
}

const unsigned char *Snapshot::read(uint64_t Address, size_t Bytes,
                                    bool OnHost) {
  if (OnHost)
    return onHost(Address);
  require(cuMemcpyDtoH(Staging.get(), Address, Bytes), "memory cannot be read");
  return static_cast<const unsigned char *>(Staging.get());
}

Snapshot::Content Snapshot::keep(const unsigned char *From, size_t Bytes) {
  if (Bytes > SpareHostBytes)
    throw std::runtime_error("the host has no room for copies of the GPU's "
                             "memory; run a smaller problem");
  SpareHostBytes -= Bytes;
  return {From, From + Bytes};
}

Snapshot::Changes Snapshot::takeChanges() {
  Changes Found;
  for (size_t Index = 0; Index < Pieces.size(); ++Index) {
    Piece &Each = Pieces[Index];
    size_t Bytes = Each.Saved.size();
    const unsigned char *Now = read(Each.Address, Bytes, Each.OnHost);
    if (std::memcmp(Now, Each.Saved.data(), Bytes) == 0)
      continue;
    Found[Index] = keep(Now, Bytes);
    Each.EverChanged = true;
  }
  // Only now: one page may be mapped at two addresses.
  restoreChanged();
  return Found;
}

void Snapshot::restoreChanged() {
  for (const Piece &Each : Pieces)
    if (Each.EverChanged)
      write(Each.Address, Each.Saved, Each.OnHost);
  finishWrites();
}

void Snapshot::restoreAll() {
  for (const Piece &Each : Pieces)
    if (std::memcmp(read(Each.Address, Each.Saved.size(), Each.OnHost),
                    Each.Saved.data(), Each.Saved.size()) != 0)
      write(Each.Address, Each.Saved, Each.OnHost);
  finishWrites();
}

const unsigned char *Snapshot::contentAfter(const Changes &Run,
                                            size_t Index) const {
  auto Changed = Run.find(Index);
  return (Changed == Run.end() ? Pieces[Index].Saved : Changed->second).data();
}

Findings Snapshot::compare(const std::vector<Changes> &Originals,
                           const Changes &Split) const {
  std::vector<Comparison::Runs> Runs(Pieces.size());
  Comparison Result;
  for (size_t Index = 0; Index < Pieces.size(); ++Index) {
    for (const Changes &Run : Originals)
      Runs[Index].push_back(contentAfter(Run, Index));
    Result.addNoise(*Pieces[Index].Of, Runs[Index], Pieces[Index].Saved.size());
  }
  for (size_t Index = 0; Index < Pieces.size(); ++Index) {
    const Piece &Each = Pieces[Index];
    Result.addSplit(*Each.Of, Each.Offset, Runs[Index],
                    contentAfter(Split, Index), Each.Saved.size());
  }
  return Result.findings();
}

} // namespace ksplit::checker
