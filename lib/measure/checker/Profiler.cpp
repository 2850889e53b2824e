#include "Profiler.h"
#include <cstdlib>
#include <cstring>
#include <cupti.h>
#include <map>
#include <mutex>
#include <set>
#include <utility>

namespace ksplit::checker {
namespace {

struct Launches {
  uint64_t Count = 0;
  uint64_t NextNoted = 1;
  /// Since the last that was noted.
  uint64_t Threads = 0;
};

struct Profile {
  std::mutex Mutex;
  Reporter Report = nullptr;
  std::map<std::string, Launches> Kernels;
  std::set<std::string> Symbols;
};

/// Never destroyed, as a static destructor may launch a kernel.
Profile &profile() {
  static auto *const State = new Profile;
  return *State;
}

thread_local const char *NextKernel = nullptr;

void CUPTIAPI onCall(void * /*UserData*/, CUpti_CallbackDomain /*Domain*/,
                     CUpti_CallbackId /*Id*/, const void *Data) {
  const auto &Call = *static_cast<const CUpti_CallbackData *>(Data);
  if (!NextKernel || !std::strstr(Call.functionName, "LaunchKernel") ||
      !Call.symbolName)
    return;
  const char *Kernel = std::exchange(NextKernel, nullptr);
  std::scoped_lock Lock(profile().Mutex);
  if (profile().Symbols.insert(Call.symbolName).second)
    profile().Report(
        Record("symbol", Kernel, "").add("symbol", Call.symbolName));
}

void CUPTIAPI giveBuffer(uint8_t **Buffer, size_t *Bytes, size_t *MostRecords) {
  // Only a full one is read before the end, which a killed program never has.
  *Bytes = size_t{32} * 1024;
  *Buffer = static_cast<uint8_t *>(std::malloc(*Bytes));
  *MostRecords = 0;
}

void CUPTIAPI takeBuffer(CUcontext /*Context*/, uint32_t /*Stream*/,
                         uint8_t *Buffer, size_t /*Bytes*/, size_t Used) {
  std::map<std::string, uint64_t> Times;
  for (CUpti_Activity *Next = nullptr;
       cuptiActivityGetNextRecord(Buffer, Used, &Next) == CUPTI_SUCCESS;) {
    // Later versions of the record keep these members in their places.
    const auto &Ran = *reinterpret_cast<const CUpti_ActivityKernel4 *>(Next);
    if (Next->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL && Ran.name &&
        Ran.end > Ran.start)
      Times[Ran.name] += Ran.end - Ran.start;
  }
  std::free(Buffer);
  std::scoped_lock Lock(profile().Mutex);
  for (const auto &[Symbol, Time] : Times)
    profile().Report(
        Record("ran", "", "").add("symbol", Symbol).add("nanoseconds", Time));
}

void flush() { cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED); }

} // namespace

void startProfiling(Reporter Report) {
  constexpr uint32_t FlushMilliseconds = 200;
  profile().Report = Report;
  CUpti_SubscriberHandle Subscriber = nullptr;
  if (cuptiSubscribe(&Subscriber, onCall, nullptr) == CUPTI_SUCCESS &&
      cuptiEnableDomain(1, Subscriber, CUPTI_CB_DOMAIN_DRIVER_API) ==
          CUPTI_SUCCESS &&
      cuptiActivityRegisterCallbacks(giveBuffer, takeBuffer) == CUPTI_SUCCESS &&
      cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) ==
          CUPTI_SUCCESS)
    cuptiActivityFlushPeriod(FlushMilliseconds);
}

void noteLaunch(const char *Kernel, uint64_t Threads, const Integer *Arguments,
                size_t Count) {
  constexpr uint64_t Density = 64;
  // Only now, so that it runs before CUDA's own handler.
  [[maybe_unused]] static const int Registered = std::atexit(flush);
  NextKernel = Kernel;
  std::scoped_lock Lock(profile().Mutex);
  Launches &Own = profile().Kernels[Kernel];
  Own.Threads += Threads;
  if (++Own.Count < Own.NextNoted)
    return;
  // The gaps grow, and so fall in step with no cycle of the program's.
  Own.NextNoted += Own.Count / Density + 1;
  std::string Values;
  for (const Integer *Next = Arguments; Next != Arguments + Count; ++Next)
    Values += (Values.empty() ? "" : " && ") + std::string(Next->Name) +
              " == " + std::to_string(Next->Value);
  profile().Report(Record("arguments", Kernel, "")
                       .add("values", Values)
                       .add("grid", Threads)
                       .add("threads", std::exchange(Own.Threads, 0)));
}

} // namespace ksplit::checker
