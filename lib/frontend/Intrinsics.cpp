#include "frontend/Intrinsics.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::frontend {
namespace {
using namespace model;
using enum MemoryUse;

struct Rule {
  Intrinsic Meaning;
  /// Separated by spaces. A star at the end matches any suffix.
  llvm::StringRef Names;
};

const Intrinsic *findRule(llvm::ArrayRef<Rule> Rules, llvm::StringRef Name) {
  for (const Rule &Each : Rules)
    for (llvm::StringRef Pattern : llvm::split(Each.Names, ' '))
      if (Pattern.consume_back("*") ? Name.starts_with(Pattern)
                                    : Name == Pattern)
        return &Each.Meaning;
  return nullptr;
}

// The first match wins.
constexpr Rule Functions[] = {
    {{Cluster, None},
     "__cluster* __nvvm_barrier_cluster* __nvvm_read_ptx_sreg_cluster* "
     "__nvvm_read_ptx_sreg_ncluster* __nvvm_mapa* __nvvm_fence_sc_cluster"},
    {{Asynchronous, UpdatesAny},
     "__nvvm_cp_async* __nvvm_mbarrier* __nv_memcpy_async* __pipeline_* "
     "__mbarrier_*"},
    {{Barrier, None},
     "__syncthreads* __nvvm_bar0* __nvvm_bar_sync __nvvm_barrier_sync* "
     "__barrier_sync*"},
    {{Transient, None},
     "clock clock64 __activemask __nvvm_activemask __nvvm_read_ptx_sreg_clock* "
     "__nvvm_read_ptx_sreg_smid __nvvm_read_ptx_sreg_warpid "
     "__nvvm_read_ptx_sreg_gridid __nvvm_read_ptx_sreg_pm* "
     "__nvvm_read_ptx_sreg_globaltimer*"},
    {{WarpCollective, None},
     "__syncwarp __shfl* __ballot* __all_sync __any_sync __uni_sync "
     "__reduce_* __nvvm_bar_warp_sync __nvvm_shfl* __nvvm_vote* "
     "__nvvm_redux*"},
    {{WarpCollective, Results}, "__match_* __nvvm_match*"},
    {{WarpCollective, UpdatesAny}, "__hmma* __imma* __bmma* __dmma* __mma*"},
    {{Fence, None},
     "__threadfence* __nvvm_membar* __nvvm_fence* __nv_atomic_thread_fence "
     "__atomic_thread_fence"},
    {{Atomic, Updates},
     "atomicAdd* atomicSub* atomicExch* atomicMin* atomicMax* atomicInc* "
     "atomicDec* atomicCAS* atomicAnd* atomicOr* atomicXor*"},
    {{Atomic, UpdatesAny},
     "__nvvm_atom* __nv_atomic* __atomic_* __sync_* __c11_atomic*"},
    {{0, Loads}, "__ldg __ldca __ldcg __ldcs __ldlu __nvvm_ldg* __nvvm_ldu*"},
    {{Volatile, Loads}, "__ldcv"},
    {{0, Stores}, "__stwb __stcg __stcs __stwt"},
    {{0, Copies}, "memcpy memmove __builtin_memcpy __builtin_memmove"},
    {{0, Fills}, "memset __builtin_memset"},
    {{0, UpdatesHidden}, "surf1D* surf2D* surf3D* surfCubemap*"},
    {{0, LoadsHidden}, "tex1D* tex2D* tex3D* texCubemap*"},
    {{Output, LoadsAny}, "printf vprintf __builtin_printf"},
    {{Output, None},
     "__assert_fail __assertfail __trap __builtin_trap __brkpt __nanosleep "
     "__prof_trigger"},
    {{Heap, None}, "malloc __builtin_malloc __nv_aligned_device_malloc"},
    {{Heap, UpdatesAny}, "free __builtin_free"},
    {{GridWide, None},
     "__nvvm_read_ptx_sreg_envreg* cudaCG* cudaGrid* "
     "cudaTriggerProgrammatic*"},
    {{DeviceLaunch, UpdatesAny}, "cuda* __cudaCDP*"},
    {{ReadsBlockIndex, None},
     "__nvvm_read_ptx_sreg_ctaid* __nvvm_read_ptx_sreg_nctaid*"},
    {{ReadsThreadIndex, None},
     "__nvvm_read_ptx_sreg_tid* __nvvm_read_ptx_sreg_ntid* "
     "__nvvm_read_ptx_sreg_lane*"},
    {{Approximate, Results},
     "__nv_fast_* __nvvm_ex2_approx* "
     "__nvvm_lg2_approx* __nvvm_rcp_approx* "
     "__nvvm_rsqrt_approx* __nvvm_sqrt_approx*"},
    {{0, None},
     "__builtin_assume* __builtin_expect* __builtin_unreachable __cvta_* "
     "__builtin_is_constant_evaluated __builtin_constant_p __builtin_launder "
     "__isGlobal __isShared __isConstant __isLocal __nvvm_isspacep* "
     "__nvvm_get_smem_pointer __nv_cvta_* __nvvm_read_ptx_sreg_warpsize "
     "__nvvm_prmt __nvvm_f* __nvvm_add* __nvvm_mul* __nvvm_div* __nvvm_rcp* "
     "__nvvm_sqrt* __nvvm_sad* __nvvm_saturate* __nvvm_reflect __dp4a __dp2a*"},
};

constexpr Rule Instructions[] = {
    {{Cluster, None}, "barrier.cluster* mapa* getctarank* fence.sc.cluster*"},
    {{Asynchronous, UpdatesAny},
     "cp.* mbarrier.* wgmma.* tcgen05.* bar.arrive* barrier.arrive* "
     "st.async* red.async* fence.proxy* fence.mbarrier*"},
    {{WarpCollective, None},
     "bar.warp* shfl.* vote.* match.* redux.* mma.* movmatrix.* elect.*"},
    {{WarpCollective, UpdatesAny}, "ldmatrix.* stmatrix.* wmma.*"},
    {{Barrier, None}, "bar.* barrier.*"},
    {{Fence, None}, "membar.* fence.*"},
    {{Atomic, UpdatesAny}, "atom.* red.*"},
    {{Volatile, LoadsAny},
     "ld.volatile* ld.acquire* ld.relaxed* ld.mmio* "
     "ld.global.cv* ld.cv* ld.global.acquire* "
     "ld.global.relaxed* ld.global.volatile*"},
    {{Volatile, UpdatesAny},
     "st.volatile* st.release* st.relaxed* st.mmio* "
     "st.global.release* st.global.relaxed* "
     "st.global.volatile*"},
    {{0, LoadsAny}, "ld.* ldu.*"},
    {{0, UpdatesAny}, "st.*"},
    {{0, LoadsHidden}, "tex.* tld4.* suld.*"},
    {{0, UpdatesHidden}, "sust.*"},
    {{Transient, None}, "activemask.*"},
    {{Output, None}, "trap brkpt nanosleep.* prefetch*"},
    {{0, None},
     "add* sub* mul* mad* fma.* div.* rem.* abs.* neg.* min.* max.* and.* or.* "
     "xor.* not.* cnot.* lop3.* shl.* shr.* shf.* mov.* cvt* set* selp.* "
     "slct.* prmt.* popc.* clz.* brev.* bfe.* bfi.* bfind.* bmsk.* fns.* "
     "sad.* dp4a.* dp2a.* rcp.* sqrt.* rsqrt.* sin.* cos.* lg2.* ex2.* tanh.* "
     "testp.* copysign.* isspacep.* szext.* vadd* vsub* vabsdiff* vmin* vmax* "
     "vavrg* vset* vshl* vshr* vmad* .pragma"},
};

constexpr Rule SpecialRegisters[] = {
    {{Cluster}, "cluster* ncluster*"},
    {{GridWide}, "envreg*"},
    {{Transient},
     "clock* smid* warpid* gridid* globaltimer* pm* dynamic_smem_size* "
     "total_smem_size*"},
    {{ReadsBlockIndex}, "ctaid* nctaid*"},
    {{ReadsThreadIndex}, "tid* ntid* lane*"},
};

void addInstruction(llvm::StringRef Text, bool InBraces, Intrinsic &Result) {
  Text = Text.trim();
  if (Text.starts_with("@"))
    Text = Text.drop_until(llvm::isSpace).ltrim();
  llvm::StringRef Mnemonic = Text.take_until(llvm::isSpace);
  // A register declared outside braces is state that other statements share.
  if (Mnemonic.empty() || (Mnemonic.starts_with(".reg") && InBraces))
    return;
  const Intrinsic *Known = findRule(Instructions, Mnemonic);
  if (!Known || Mnemonic.starts_with("setmaxnreg")) {
    Result.Does |= Unknown;
    return;
  }
  Result.Does |= Known->Does;
  if (Mnemonic.contains(".approx"))
    Result.Does |= Approximate;
  if (Known->Memory != None && Result.Memory != Known->Memory)
    Result.Memory = Result.Memory == None ? Known->Memory : UpdatesAny;
  llvm::StringRef Stem = Mnemonic.split('.').first;
  if (Stem == "addc" || Stem == "subc" || Stem == "madc")
    Result.ReadsCarry |= !Result.WritesCarry;
  Result.WritesCarry |= Mnemonic.contains(".cc");
}

} // namespace

std::optional<Intrinsic> classifyFunction(llvm::StringRef Name) {
  if (const Intrinsic *Known = findRule(Functions, Name))
    return *Known;
  return std::nullopt;
}

Intrinsic classifyAssembly(llvm::StringRef Ptx) {
  Intrinsic Result{0, None};
  for (llvm::StringRef Piece : llvm::drop_begin(llvm::split(Ptx, '%')))
    if (const Intrinsic *Known = findRule(SpecialRegisters, Piece))
      Result.Does |= Known->Does;
  bool InBraces = Ptx.ltrim().starts_with("{");
  for (llvm::StringRef Text : llvm::split(Ptx, ';'))
    addInstruction(Text.ltrim("{} \t\n\r"), InBraces, Result);
  return Result;
}

Cost costOfMath(llvm::StringRef Name, bool IsDouble) {
  struct Routine {
    llvm::StringRef Prefixes;
    Cost Single;
    Cost Double;
  };
  // Instruction counts are those of each routine's fast path on sm_90.
  static constexpr Routine Routines[] = {
      {"fast_", {2, 0, 20}, {2, 0, 20}},
      {"sqrt rsqrt drcp dsqrt ddiv fdiv frcp", {8, 0, 50}, {16, 9, 110}},
      {"exp", {8, 0, 40}, {34, 17, 150}},
      {"log", {22, 0, 70}, {55, 30, 260}},
      {"pow tgamma lgamma j0 j1 jn y0 y1 yn cyl normcdf",
       {70, 0, 220},
       {170, 95, 700}},
      {"sin cos tan asin acos atan erf cbrt rcbrt hypot rhypot norm rnorm fmod "
       "rem",
       {26, 0, 90},
       {55, 26, 220}},
  };
  for (llvm::StringRef Prefix : {"__builtin_", "__nv_", "__"})
    Name.consume_front(Prefix);
  for (const Routine &Each : Routines)
    for (llvm::StringRef Prefix : llvm::split(Each.Prefixes, ' '))
      if (Name.starts_with(Prefix))
        return IsDouble ? Each.Double : Each.Single;
  return {1, IsDouble ? 0.5F : 0, 0};
}

} // namespace ksplit::frontend
