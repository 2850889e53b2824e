#include "Tracker.h"
#include "Driver.h"
#include <condition_variable>
#include <future>
#include <mutex>
#include <string_view>
#include <thread>
#include <utility>

namespace ksplit::checker {
namespace {

struct Program {
  std::mutex Mutex;
  std::condition_variable Changed;
  Inventory Memory;
  /// The last wait for the GPU, if a check gave it up.
  std::future<void> Abandoned;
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
thread_local bool IsTakingScratch = false;
/// A runtime call holds driver calls.
thread_local unsigned CallDepth = 0;
thread_local std::vector<Value> Staged;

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

/// The driver's and the runtime's statuses are both zero for success.
bool hasSucceeded(const CUpti_CallbackData &Call) {
  return Call.callbackSite == CUPTI_API_EXIT && Call.functionReturnValue &&
         *static_cast<const int *>(Call.functionReturnValue) == 0;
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
      State.Memory.noteEntry(Id, Call);
    return;
  }
  if (IsDriver && Call.functionReturnValue)
    noteCapture(Call.functionName,
                *static_cast<CUresult *>(Call.functionReturnValue));
  if (IsDriver && hasSucceeded(Call))
    State.Memory.noteSuccess(Id, Call, State.Captures > 0);
  if (!IsDriver && Id == CUPTI_RUNTIME_TRACE_CBID_cudaGetSymbolAddress_v3020 &&
      hasSucceeded(Call))
    State.Memory.noteSymbolAddress(Call);
  if (CallDepth == 0)
    return;
  if (--CallDepth == 0 && --State.ThreadsInCalls == 0)
    State.Changed.notify_all();
}

void noteStaging(CUpti_CallbackId Id, const CUpti_CallbackData &Call) {
  auto Add = [](const auto &Asked) {
    Staged.push_back({Asked.src, Asked.count});
  };
  if (Id == CUPTI_RUNTIME_TRACE_CBID_cudaMemcpyToSymbolAsync_v3020)
    Add(as<cudaMemcpyToSymbolAsync_v3020_params>(Call));
  if (Id == CUPTI_RUNTIME_TRACE_CBID_cudaMemcpyToSymbolAsync_ptsz_v7000)
    Add(as<cudaMemcpyToSymbolAsync_ptsz_v7000_params>(Call));
}

void CUPTIAPI onCallback(void * /*UserData*/, CUpti_CallbackDomain Domain,
                         CUpti_CallbackId Id, const void *Data) {
  Program &State = program();
  if (Domain == CUPTI_CB_DOMAIN_RESOURCE) {
    std::scoped_lock Lock(State.Mutex);
    State.Memory.noteResource(
        Id, *static_cast<const CUpti_ResourceData *>(Data), IsChecking);
    return;
  }
  const auto &Call = *static_cast<const CUpti_CallbackData *>(Data);
  bool IsDriver = Domain == CUPTI_CB_DOMAIN_DRIVER_API;
  if (!IsChecking)
    noteCall(IsDriver, Id, Call);
  else if (!IsDriver && hasSucceeded(Call))
    noteStaging(Id, Call);
  if ((IsChecking || IsTakingScratch) && IsDriver &&
      Id == CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2 && hasSucceeded(Call)) {
    std::scoped_lock Lock(State.Mutex);
    State.Memory.noteOwnAllocation(Call);
  }
}

void resume() {
  Program &State = program();
  std::scoped_lock Lock(State.Mutex);
  IsChecking = State.Stopped = false;
  State.Changed.notify_all();
}

/// On another thread, as the driver has no wait that can be given up.
void waitForGpu(std::vector<CUcontext> Contexts,
                std::chrono::seconds Patience) {
  std::future<void> &Abandoned = program().Abandoned;
  if (!Abandoned.valid() || Abandoned.wait_for(std::chrono::seconds(0)) ==
                                std::future_status::ready) {
    std::packaged_task<void()> Wait([All = std::move(Contexts)] {
      IsChecking = true;
      for (CUcontext Context : All) {
        InContext Scope(Context);
        require(cuCtxSynchronize(), "earlier work on the GPU failed");
      }
    });
    std::future<void> Idle = Wait.get_future();
    std::thread(std::move(Wait)).detach();
    if (Idle.wait_for(Patience) == std::future_status::ready)
      return Idle.get();
    Abandoned = std::move(Idle);
  }
  throw std::runtime_error("the GPU was still busy after " +
                           std::to_string(Patience.count()) +
                           " s; a kernel may be waiting for the host");
}

} // namespace

std::string startTracking() {
  CUpti_SubscriberHandle Subscriber = nullptr;
  CUptiResult Status = cuptiSubscribe(&Subscriber, onCallback, nullptr);
  for (auto Domain : {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API})
    if (Status == CUPTI_SUCCESS)
      Status = cuptiEnableDomain(1, Subscriber, Domain);
  for (auto Id : {CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                  CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
                  CUPTI_CBID_RESOURCE_MODULE_LOADED,
                  CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING})
    if (Status == CUPTI_SUCCESS)
      Status = cuptiEnableCallback(1, Subscriber, CUPTI_CB_DOMAIN_RESOURCE, Id);
  if (Status == CUPTI_SUCCESS)
    return "";
  const char *Name = "unknown error";
  cuptiGetResultString(Status, &Name);
  return std::string("CUPTI cannot watch the program (") + Name +
         "); run it with no profiler or sanitizer";
}

void setTakingScratch(bool IsOn) { IsTakingScratch = IsOn; }

std::vector<Value> takeStaged() { return std::exchange(Staged, {}); }

Standstill::Standstill(std::chrono::seconds Patience) {
  constexpr std::chrono::seconds LongestCall(10);
  Program &State = program();
  try {
    std::unique_lock Lock(State.Mutex);
    IsChecking = State.Stopped = true;
    if (!State.Changed.wait_for(Lock, LongestCall,
                                [&] { return State.ThreadsInCalls == 0; }))
      throw std::runtime_error("another host thread stayed in a CUDA call");
    // Synchronizing would invalidate it.
    if (State.Captures > 0)
      throw std::runtime_error("a graph is being captured");
    std::vector<CUcontext> Contexts = State.Memory.contexts();
    Lock.unlock();
    if (Contexts.empty())
      throw std::runtime_error("CUPTI reports none of the program's calls");
    waitForGpu(std::move(Contexts), Patience);
  } catch (...) {
    resume();
    throw;
  }
}

Standstill::~Standstill() { resume(); }

ProgramMemory Standstill::memory(CUfunction Checked) {
  std::unique_lock Lock(program().Mutex);
  // Listing may load a module, whose callback takes the lock.
  Inventory Copy = program().Memory;
  Lock.unlock();
  return Copy.list(Checked);
}

} // namespace ksplit::checker
