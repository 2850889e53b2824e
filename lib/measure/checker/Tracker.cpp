#include "Tracker.h"
#include "Driver.h"
#include <condition_variable>
#include <cupti.h>
#include <mutex>
#include <set>
#include <string_view>
#include <utility>

namespace ksplit::checker {
namespace {

struct Program {
  std::mutex Mutex;
  std::condition_variable Changed;
  Allocations Memory;
  /// The __device__ variables whose address the host has asked for.
  std::map<uint64_t, CUcontext> Variables;
  std::set<CUcontext> Contexts;
  unsigned Captures = 0;
  unsigned ThreadsInCalls = 0;
  bool Stopped = false;
};

/// Never destroyed, as CUDA calls go on during exit.
Program &program() {
  static auto *const State = new Program;
  return *State;
}

thread_local bool IsChecking = false;
/// A runtime call holds driver calls.
thread_local unsigned CallDepth = 0;

uint64_t addressOf(const void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}

void removeRange(uint64_t Start, uint64_t Bytes) {
  Allocations &Memory = program().Memory;
  auto First = Memory.lower_bound(Start);
  if (First != Memory.begin()) {
    auto Before = std::prev(First);
    if (Before->first + Before->second.Bytes > Start)
      First = Before;
  }
  Memory.erase(First, Memory.lower_bound(Start + Bytes));
}

void add(uint64_t Start, Allocation What) {
  if (Start == 0 || What.Bytes == 0)
    return;
  removeRange(Start, What.Bytes);
  program().Memory[Start] = What;
}

template <class Parameters>
const Parameters &as(const CUpti_CallbackData &Call) {
  return *static_cast<const Parameters *>(Call.functionParams);
}

template <class Parameters>
void addDevice(const CUpti_CallbackData &Call, CUcontext Owner) {
  add(*as<Parameters>(Call).dptr,
      {as<Parameters>(Call).bytesize, false, Owner});
}

template <class Parameters> void addHost(const CUpti_CallbackData &Call) {
  add(addressOf(*as<Parameters>(Call).pp),
      {as<Parameters>(Call).bytesize, true, Call.context});
}

template <class Parameters> void addGlobal(const CUpti_CallbackData &Call) {
  const auto &Global = as<Parameters>(Call);
  if (Global.dptr && Global.bytes)
    add(*Global.dptr, {*Global.bytes, false, Call.context});
}

void noteAllocation(CUpti_CallbackId Id, const CUpti_CallbackData &Call) {
  switch (Id) {
  case CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2:
    return addDevice<cuMemAlloc_v2_params>(Call, Call.context);
  case CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged:
    return addDevice<cuMemAllocManaged_params>(Call, Call.context);
  case CUPTI_DRIVER_TRACE_CBID_cuMemAllocAsync:
  case CUPTI_DRIVER_TRACE_CBID_cuMemAllocAsync_ptsz:
    return addDevice<cuMemAllocAsync_params>(Call, nullptr);
  case CUPTI_DRIVER_TRACE_CBID_cuMemAllocFromPoolAsync:
  case CUPTI_DRIVER_TRACE_CBID_cuMemAllocFromPoolAsync_ptsz:
    return addDevice<cuMemAllocFromPoolAsync_params>(Call, nullptr);
  case CUPTI_DRIVER_TRACE_CBID_cuMemAllocPitch_v2: {
    const auto &Rows = as<cuMemAllocPitch_v2_params>(Call);
    return add(*Rows.dptr, {*Rows.pPitch * Rows.Height, false, Call.context});
  }
  case CUPTI_DRIVER_TRACE_CBID_cuMemMap: {
    const auto &Mapped = as<cuMemMap_params>(Call);
    return add(Mapped.ptr, {Mapped.size, false, nullptr});
  }
  case CUPTI_DRIVER_TRACE_CBID_cuMemAllocHost_v2:
    return addHost<cuMemAllocHost_v2_params>(Call);
  case CUPTI_DRIVER_TRACE_CBID_cuMemHostAlloc:
    return addHost<cuMemHostAlloc_params>(Call);
  case CUPTI_DRIVER_TRACE_CBID_cuMemHostRegister_v2: {
    const auto &Pinned = as<cuMemHostRegister_v2_params>(Call);
    return add(addressOf(Pinned.p), {Pinned.bytesize, true, Call.context});
  }
  case CUPTI_DRIVER_TRACE_CBID_cuModuleGetGlobal_v2:
    return addGlobal<cuModuleGetGlobal_v2_params>(Call);
  case CUPTI_DRIVER_TRACE_CBID_cuLibraryGetGlobal:
    return addGlobal<cuLibraryGetGlobal_params>(Call);
  case CUPTI_DRIVER_TRACE_CBID_cuLibraryGetManaged:
    return addGlobal<cuLibraryGetManaged_params>(Call);
  default:
    return;
  }
}

/// On entry: by the time a free returns, another thread may have the address.
void noteRelease(CUpti_CallbackId Id, const CUpti_CallbackData &Call) {
  Allocations &Memory = program().Memory;
  switch (Id) {
  case CUPTI_DRIVER_TRACE_CBID_cuMemFree_v2:
    Memory.erase(as<cuMemFree_v2_params>(Call).dptr);
    return;
  case CUPTI_DRIVER_TRACE_CBID_cuMemFreeAsync:
  case CUPTI_DRIVER_TRACE_CBID_cuMemFreeAsync_ptsz:
    Memory.erase(as<cuMemFreeAsync_params>(Call).dptr);
    return;
  case CUPTI_DRIVER_TRACE_CBID_cuMemFreeHost:
    Memory.erase(addressOf(as<cuMemFreeHost_params>(Call).p));
    return;
  case CUPTI_DRIVER_TRACE_CBID_cuMemHostUnregister:
    Memory.erase(addressOf(as<cuMemHostUnregister_params>(Call).p));
    return;
  case CUPTI_DRIVER_TRACE_CBID_cuMemUnmap:
    return removeRange(as<cuMemUnmap_params>(Call).ptr,
                       as<cuMemUnmap_params>(Call).size);
  default:
    return;
  }
}

/// The runtime finds a variable with no call to the driver that CUPTI shows.
void noteVariable(const CUpti_CallbackData &Call) {
  if (*static_cast<cudaError_t *>(Call.functionReturnValue) == cudaSuccess)
    program().Variables.emplace(
        addressOf(*as<cudaGetSymbolAddress_v3020_params>(Call).devPtr),
        Call.context);
}

/// Their sizes have to wait until now, as a callback may not call the driver.
void addVariables() {
  for (const auto &[Address, Owner] : std::exchange(program().Variables, {})) {
    CUdeviceptr Start = 0;
    size_t Bytes = 0;
    if (cuMemGetAddressRange(&Start, &Bytes, Address) == CUDA_SUCCESS)
      add(Start, {Bytes, false, Owner});
  }
}

/// By name, as these have many versions.
void noteCapture(std::string_view Function, CUresult Status) {
  unsigned &Captures = program().Captures;
  if (Function.rfind("cuStreamBeginCapture", 0) == 0 && Status == CUDA_SUCCESS)
    ++Captures;
  // A capture that was invalidated ends with an error.
  if (Function.rfind("cuStreamEndCapture", 0) == 0 && Captures > 0 &&
      Status != CUDA_ERROR_ILLEGAL_STATE)
    --Captures;
}

void noteContext(CUpti_CallbackId Id, CUcontext Context) {
  Program &State = program();
  std::scoped_lock Lock(State.Mutex);
  if (Id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    State.Contexts.insert(Context);
    return;
  }
  State.Contexts.erase(Context);
  for (auto Each = State.Memory.begin(); Each != State.Memory.end();)
    Each = Each->second.Owner == Context ? State.Memory.erase(Each)
                                         : std::next(Each);
}

void noteCall(bool IsDriver, CUpti_CallbackId Id,
              const CUpti_CallbackData &Call) {
  Program &State = program();
  std::unique_lock Lock(State.Mutex);
  if (Call.callbackSite == CUPTI_API_ENTER) {
    // Only in the outermost call is the thread sure to hold no lock of CUDA's.
    if (CallDepth++ == 0) {
      State.Changed.wait(Lock, [&] { return !State.Stopped; });
      ++State.ThreadsInCalls;
    }
    if (IsDriver)
      noteRelease(Id, Call);
    return;
  }
  if (IsDriver && Call.functionReturnValue) {
    CUresult Status = *static_cast<CUresult *>(Call.functionReturnValue);
    noteCapture(Call.functionName, Status);
    if (Status == CUDA_SUCCESS)
      noteAllocation(Id, Call);
  }
  if (!IsDriver && Id == CUPTI_RUNTIME_TRACE_CBID_cudaGetSymbolAddress_v3020)
    noteVariable(Call);
  if (CallDepth == 0)
    return;
  if (--CallDepth == 0 && --State.ThreadsInCalls == 0)
    State.Changed.notify_all();
}

void CUPTIAPI onCallback(void * /*UserData*/, CUpti_CallbackDomain Domain,
                         CUpti_CallbackId Id, const void *Data) {
  if (Domain == CUPTI_CB_DOMAIN_RESOURCE)
    noteContext(Id, static_cast<const CUpti_ResourceData *>(Data)->context);
  else if (!IsChecking)
    noteCall(Domain == CUPTI_CB_DOMAIN_DRIVER_API, Id,
             *static_cast<const CUpti_CallbackData *>(Data));
}

void resume() {
  Program &State = program();
  std::scoped_lock Lock(State.Mutex);
  IsChecking = State.Stopped = false;
  State.Changed.notify_all();
}

void synchronize(CUcontext Context) {
  require(cuCtxPushCurrent(Context), "a context cannot be used");
  CUresult Status = cuCtxSynchronize();
  cuCtxPopCurrent(&Context);
  require(Status, "earlier work on the GPU failed");
}

} // namespace

std::string startTracking() {
  CUpti_SubscriberHandle Subscriber = nullptr;
  CUptiResult Status = cuptiSubscribe(&Subscriber, onCallback, nullptr);
  for (auto Domain : {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API})
    if (Status == CUPTI_SUCCESS)
      Status = cuptiEnableDomain(1, Subscriber, Domain);
  for (auto Id : {CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                  CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING})
    if (Status == CUPTI_SUCCESS)
      Status = cuptiEnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_RESOURCE, Id);
  if (Status == CUPTI_SUCCESS)
    return "";
  const char *Name = "unknown error";
  cuptiGetResultString(Status, &Name);
  return std::string("CUPTI cannot watch the program (") + Name +
         "); run it with no profiler or sanitizer";
}

Standstill::Standstill() {
  constexpr std::chrono::seconds Patience(10);
  Program &State = program();
  try {
    std::unique_lock Lock(State.Mutex);
    IsChecking = State.Stopped = true;
    if (!State.Changed.wait_for(Lock, Patience,
                                [&] { return State.ThreadsInCalls == 0; }))
      throw std::runtime_error("another host thread stayed in a CUDA call");
    // Synchronizing would invalidate it.
    if (State.Captures > 0)
      throw std::runtime_error("a graph is being captured");
    addVariables();
    Memory = State.Memory;
    std::set<CUcontext> Contexts = State.Contexts;
    Lock.unlock();
    if (Contexts.empty())
      throw std::runtime_error("CUPTI reports none of the program's calls");
    for (CUcontext Context : Contexts)
      synchronize(Context);
  } catch (...) {
    resume();
    throw;
  }
}

Standstill::~Standstill() { resume(); }

} // namespace ksplit::checker
