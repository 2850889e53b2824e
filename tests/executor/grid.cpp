#include "grid.h"
#include "machine.h"
#include <algorithm>
#include <array>
#include <cstdlib>
#include <memory>
#include <span>
#include <ucontext.h>

uint3 threadIdx;
uint3 blockIdx;
dim3 blockDim;
dim3 gridDim;

namespace executor {
namespace {

constexpr unsigned kMostThreads = 1024;
constexpr size_t kMostSharedBytes = size_t{227} * 1024;
constexpr size_t kStackBytes = size_t{1024} * 1024;
constexpr size_t kPoisonedStackBytes = size_t{16} * 1024;
/// At its top, where a fiber waits for its next thread.
constexpr size_t kKeptStackBytes = 1024;

using Registers = std::array<void *, 5>;

enum class State { Ready, AtBarrier, AtWarpCall, Exited };

struct Fiber {
  Registers registers;
  std::unique_ptr<char[]> stack;
  uint3 index;
  State state;
  unsigned mask;
  uint64_t value;
  BlockVote vote;
  WarpValues warp;
};

} // namespace

static Fiber fibers[kMostThreads];
static Fiber *running;
static Registers scheduler;
static void (*threadBody)(void *);
static void *threadContext;
static size_t launches;
alignas(16) static unsigned char sharedMemory[kMostSharedBytes];

// swapcontext would make a system call at each switch.
[[gnu::noinline]] static void resume(Registers &to) {
  __builtin_longjmp(to.data(), 1);
}

[[gnu::noinline]] static void switchFibers(Registers &from, Registers &to) {
  if (__builtin_setjmp(from.data()) == 0)
    resume(to);
}

/// The stack moves with each launch, so that a pointer to an earlier stage's
/// local does not work by luck.
[[gnu::noinline]] static void runThread() {
  void *volatile gap = __builtin_alloca(kKeptStackBytes + launches % 7 * 1024);
  threadBody(threadContext);
  (void)gap;
}

static void runThreads() {
  while (true) {
    switchFibers(running->registers, scheduler);
    runThread();
    running->state = State::Exited;
  }
}

[[gnu::noinline]] static void create(Fiber &fiber) {
  static ucontext_t context;
  fiber.stack = std::make_unique_for_overwrite<char[]>(kStackBytes);
  getcontext(&context);
  context.uc_stack.ss_sp = fiber.stack.get();
  context.uc_stack.ss_size = kStackBytes;
  makecontext(&context, runThreads, 0);
  running = &fiber;
  if (__builtin_setjmp(scheduler.data()) == 0)
    setcontext(&context);
}

static void start(Fiber &fiber, uint3 index) {
  if (!fiber.stack)
    create(fiber);
  std::memset(&fiber.stack[kStackBytes - kPoisonedStackBytes], 0xff,
              kPoisonedStackBytes - kKeptStackBytes);
  fiber.index = index;
  fiber.state = State::Ready;
}

static void releaseWarpCall(std::span<Fiber> warp, unsigned mask) {
  WarpValues met{};
  for (unsigned index = 0; index < warp.size(); ++index) {
    const Fiber &fiber = warp[index];
    if (!(mask >> index & 1) || fiber.state == State::Exited)
      continue;
    if (fiber.state != State::AtWarpCall || fiber.mask != mask)
      return;
    met.present |= 1U << index;
    met.values[index] = fiber.value;
  }
  for (unsigned index = 0; index < warp.size(); ++index)
    if (met.present >> index & 1) {
      warp[index].warp = met;
      warp[index].state = State::Ready;
    }
}

static void releaseWarps(std::span<Fiber> block) {
  for (size_t first = 0; first < block.size(); first += warpSize) {
    std::span<Fiber> warp =
        block.subspan(first, std::min<size_t>(warpSize, block.size() - first));
    for (const Fiber &fiber : warp)
      if (fiber.state == State::AtWarpCall)
        releaseWarpCall(warp, fiber.mask);
  }
}

static void releaseBarrier(std::span<Fiber> block) {
  BlockVote vote{};
  for (const Fiber &fiber : block) {
    if (fiber.state == State::Exited)
      continue;
    if (fiber.state != State::AtBarrier)
      return;
    ++vote.threads;
    vote.agreeing += fiber.value != 0;
  }
  for (Fiber &fiber : block)
    if (fiber.state == State::AtBarrier) {
      fiber.vote = vote;
      fiber.state = State::Ready;
    }
}

static void runBlock() {
  // In their own order, lanes would hide a dependence between their iterations.
  static const bool goesBackwards =
      std::getenv("EXECUTOR_BACKWARDS") != nullptr;
  size_t threads = 0;
  for (unsigned z = 0; z < blockDim.z; ++z)
    for (unsigned y = 0; y < blockDim.y; ++y)
      for (unsigned x = 0; x < blockDim.x; ++x)
        start(fibers[threads++], {x, y, z});
  std::span<Fiber> block(fibers, threads);
  for (bool advanced = true; advanced;) {
    advanced = false;
    for (size_t turn = 0; turn < threads; ++turn)
      if (Fiber &fiber = block[goesBackwards ? threads - 1 - turn : turn];
          fiber.state == State::Ready) {
        advanced = true;
        running = &fiber;
        threadIdx = fiber.index;
        switchFibers(scheduler, fiber.registers);
      }
    releaseWarps(block);
    releaseBarrier(block);
  }
  for (const Fiber &fiber : block)
    if (fiber.state != State::Exited)
      fault("the threads of a block wait for each other for ever");
}

static bool isValid(const Configuration &configuration) {
  auto [grid, block, sharedBytes] = configuration;
  double threads = double(block.x) * block.y * block.z;
  return grid.x && grid.y && grid.z && grid.x <= INT32_MAX && grid.y <= 65535 &&
         grid.z <= 65535 && threads >= 1 && threads <= kMostThreads &&
         block.z <= 64 && sharedBytes <= kMostSharedBytes;
}

void runGrid(const Configuration &configuration, void (*body)(void *),
             void *context) {
  if (!isValid(configuration)) {
    failWith(cudaErrorInvalidConfiguration);
    return;
  }
  ++launches;
  threadBody = body;
  threadContext = context;
  gridDim = configuration.grid;
  blockDim = configuration.block;
  for (unsigned z = 0; z < gridDim.z; ++z)
    for (unsigned y = 0; y < gridDim.y; ++y)
      for (unsigned x = 0; x < gridDim.x; ++x) {
        blockIdx = {x, y, z};
        std::memset(sharedMemory, 0xff, configuration.sharedBytes);
        runBlock();
      }
}

void *dynamicShared() { return sharedMemory; }

unsigned lane() { return (running - fibers) % warpSize; }

static void suspend(State state, uint64_t value) {
  running->state = state;
  running->value = value;
  switchFibers(running->registers, scheduler);
}

BlockVote meetBlock(bool predicate) {
  suspend(State::AtBarrier, predicate);
  return running->vote;
}

WarpValues meetWarp(unsigned mask, uint64_t value) {
  running->mask = mask;
  suspend(State::AtWarpCall, value);
  return running->warp;
}

} // namespace executor
