#include "Snapshot.h"
#include "Driver.h"
#include "Pageable.h"
#include <fstream>
#include <set>

namespace ksplit::checker {
namespace {

std::runtime_error mayReach(const std::string &Unseen) {
  return std::runtime_error("it writes through a stored pointer or a handle, "
                            "which may lead to " +
                            Unseen + ", and ksplit cannot save that");
}

/// The end of an allocation will do, unless unseen memory starts there.
bool isVisible(const Allocations &Memory, uint64_t Address) {
  CUdeviceptr Start = 0;
  size_t Bytes = 0;
  return Address == 0 || holds(Memory, Address) ||
         (holds(Memory, Address - 1) &&
          cuMemGetAddressRange(&Start, &Bytes, Address) != CUDA_SUCCESS);
}

/// A graph's memory between its launches, or a mapping with no access yet, is
/// not.
bool isReadable(uint64_t Start, const Allocation &What) {
  char Byte = 0;
  return What.OnHost ||
         (cuMemcpyDtoH(&Byte, Start, 1) == CUDA_SUCCESS &&
          cuMemcpyDtoH(&Byte, Start + What.Bytes - 1, 1) == CUDA_SUCCESS);
}

/// Putting back memory that others write meanwhile would undo their writes, and
/// a graph's may be dead. So these are left alone if the kernel has no way to
/// them.
void dropUnneeded(Allocations &Memory, const Request &Launch) {
  std::set<uint64_t> Reached;
  for (size_t Index = 0; Index < Launch.PointerCount; ++Index)
    Reached.merge(reachedFrom(Memory, Launch.Pointers[Index].Address));
  for (auto Range = Memory.begin(); Range != Memory.end();) {
    const auto &[Start, What] = *Range;
    bool IsNeeded = !(What.IsShared || What.OfGraph) || Launch.WritesAnywhere ||
                    Reached.count(Start);
    Range = IsNeeded && isReadable(Start, What) ? std::next(Range)
                                                : Memory.erase(Range);
  }
}

bool reachesPageableMemory() {
  CUdevice Device = 0;
  int Reaches = 0;
  require(cuCtxGetDevice(&Device), "the GPU cannot be asked");
  require(cuDeviceGetAttribute(
              &Reaches, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS, Device),
          "the GPU cannot be asked");
  return Reaches != 0;
}

} // namespace

Snapshot::Snapshot(ProgramMemory Memory, const Request &Launch)
    : Surfaces(std::move(Memory.Surfaces)) {
  std::vector<Pointer> Pointers(Launch.Pointers,
                                Launch.Pointers + Launch.PointerCount);
  Allocations &Linear = Memory.Linear;
  dropUnneeded(Linear, Launch);
  for (const Pointer &Argument : Pointers)
    if (Argument.Bytes && !holds(Linear, Argument.Address))
      Linear[Argument.Address] = {Argument.Bytes};
  for (const Pointer &Argument : Pointers)
    if (!isVisible(Linear, Argument.Address))
      throw std::runtime_error("'" + std::string(Argument.Name) +
                               "' points to memory that ksplit cannot see");
  if (Launch.WritesAnywhere && !Memory.Unseen.empty())
    throw mayReach(Memory.Unseen);
  for (const auto &[Start, What] : Linear)
    saveAllocation(Start, What, Pointers);
  if (Launch.WritesAnywhere && reachesPageableMemory())
    refusePageable(Linear, Launch);
  for (Surface &Image : Surfaces) {
    Image.read();
    saveArray(Image.Elements, Image.address(), Image.address() + Image.bytes(),
              {Image.bytes(), /*OnHost=*/true});
  }
}

void Snapshot::refusePageable(const Allocations &Memory,
                              const Request &Launch) const {
  std::ifstream Maps("/proc/self/maps");
  PageableMemory Pageable(Maps, Memory);
  Content Buffer;
  if (!Maps.is_open() ||
      std::any_of(Launch.Values, Launch.Values + Launch.ValueCount,
                  [&](const Value &Argument) {
                    return Pageable.isPointedToBy(Argument.Start, 0,
                                                  Argument.Bytes);
                  }) ||
      std::any_of(Pieces.begin(), Pieces.end(), [&](const Piece &Part) {
        return Pageable.isPointedToBy(Part.Saved.read(Buffer),
                                      Part.Where.Address, Part.Where.Bytes);
      }))
    throw mayReach("pageable host memory");
}

/// Each byte is named after the nearest pointer at or below it.
void Snapshot::saveAllocation(uint64_t Start, const Allocation &What,
                              const std::vector<Pointer> &Pointers) {
  std::map<uint64_t, Array> Named;
  for (const Pointer &Argument : Pointers) {
    if (Argument.Address - Start >= What.Bytes)
      continue;
    Array &Entry = Named[Argument.Address];
    Entry.Name +=
        Entry.Name.empty() ? Argument.Name : "/" + std::string(Argument.Name);
    Entry.Atomic |= Argument.Atomic;
    if (Entry.ElementBytes == 0) {
      Entry.ElementBytes = Argument.ElementBytes;
      Entry.Reals = Argument.Reals;
    }
  }
  Named.emplace(Start, Array{What.Name.empty()
                                 ? "an allocation of " +
                                       std::to_string(What.Bytes) + " bytes"
                                 : What.Name});
  for (auto Range = Named.begin(); Range != Named.end(); ++Range) {
    auto Next = std::next(Range);
    saveArray(Range->second, Range->first,
              Next == Named.end() ? Start + What.Bytes : Next->first, What);
  }
}

void Snapshot::saveArray(Array Named, uint64_t Start, uint64_t End,
                         const Allocation &Within) {
  const Array &Of = Arrays.emplace_back(std::move(Named));
  for (uint64_t At = Start; At < End; At += Store::MostBytes) {
    Stretch Where =
        Copies.locate(At, std::min(Store::MostBytes, End - At), Within);
    Pieces.push_back({&Of, At - Start, Where, Copies.keep(Where)});
  }
}

std::vector<size_t> Snapshot::findChanged(bool FromExpected) {
  for (Surface &Image : Surfaces)
    Image.read();
  std::vector<std::pair<Stretch, const Copy *>> Pairs;
  for (const Piece &Part : Pieces)
    Pairs.emplace_back(Part.Where,
                       FromExpected ? &Part.expected() : &Part.Saved);
  std::vector<size_t> Changed = Copies.findDifferent(Pairs);
  for (size_t Index : Changed)
    Pieces[Index].EverChanged = true;
  return Changed;
}

bool Snapshot::takeExpected() {
  std::vector<size_t> Changed = findChanged(false);
  for (size_t Index : Changed)
    Pieces[Index].Expected = Copies.keep(Pieces[Index].Where);
  // Only now: one page may be mapped at two addresses.
  restoreChanged();
  return !Changed.empty();
}

Snapshot::Changes Snapshot::takeChanges(size_t MostPieces) {
  Changes Differences;
  for (size_t Index : findChanged(true))
    if (Differences.size() < MostPieces)
      Differences.emplace(Index, Copies.keep(Pieces[Index].Where));
  restoreChanged();
  return Differences;
}

void Snapshot::restoreChanged() {
  for (const Piece &Part : Pieces)
    if (Part.EverChanged)
      Store::putBack(Part.Saved, Part.Where);
  for (const Surface &Image : Surfaces)
    if (std::any_of(Pieces.begin(), Pieces.end(), [&](const Piece &Part) {
          return Part.EverChanged &&
                 Part.Where.Address - Image.address() < Image.bytes();
        }))
      Image.write();
  // A copy may return before it has arrived.
  require(cuCtxSynchronize(), "memory cannot be restored");
}

void Snapshot::restoreOnHost(const Value &Range) {
  auto Start = reinterpret_cast<uintptr_t>(Range.Start);
  auto *Bytes = static_cast<char *>(const_cast<void *>(Range.Start));
  Content Buffer;
  for (const Piece &Part : Pieces) {
    uint64_t First = std::max<uint64_t>(Start, Part.Where.Address);
    uint64_t End = std::min<uint64_t>(Start + Range.Bytes,
                                      Part.Where.Address + Part.Where.Bytes);
    if (Part.Where.OnHost && First < End)
      std::memcpy(Bytes + (First - Start),
                  Part.Saved.read(Buffer) + (First - Part.Where.Address),
                  End - First);
  }
}

void Snapshot::restoreAll() {
  findChanged(false);
  restoreChanged();
}

Findings Snapshot::compare(const std::vector<Changes> &Originals,
                           const Changes &Split) {
  Comparison Result;
  // One buffer for each run of the original, and the last for the split.
  Buffers.resize(Originals.size() + 2);
  auto RunsOf = [&](size_t Index) {
    Comparison::Runs All = {Pieces[Index].expected().read(Buffers[0])};
    for (const Changes &Run : Originals) {
      auto Changed = Run.find(Index);
      All.push_back(Changed == Run.end()
                        ? All.front()
                        : Changed->second.read(Buffers[All.size()]));
    }
    return All;
  };
  std::set<size_t> Noisy;
  for (const Changes &Run : Originals)
    for (const auto &Changed : Run)
      Noisy.insert(Changed.first);
  for (size_t Index : Noisy)
    Result.addNoise(*Pieces[Index].Of, Pieces[Index].Offset, RunsOf(Index),
                    Pieces[Index].Where.Bytes);
  for (const auto &[Index, Content] : Split)
    Result.addSplit(*Pieces[Index].Of, Pieces[Index].Offset, RunsOf(Index),
                    Content.read(Buffers.back()), Pieces[Index].Where.Bytes);
  return Result.findings();
}

} // namespace ksplit::checker
