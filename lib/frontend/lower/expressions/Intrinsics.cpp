#include "frontend/lower/expressions/Intrinsics.h"
#include "frontend/lower/NameTable.h"
#include "clang/AST/ASTContext.h"
#include "clang/Basic/Builtins.h"
#include "clang/Basic/FileManager.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/Path.h"

namespace ksplit::frontend {
using namespace model;

namespace {
using enum MemoryUse;
using clang::FunctionDecl;

const NameTable<Intrinsic> &functions() {
  static const NameTable<Intrinsic> Table = {
      {{Cluster, None},
       "__cluster{Dim,DimIsSpecified,GridDimInClusters,Idx,RelativeBlockIdx,"
       "RelativeBlockRank,SizeInBlocks} "
       "__cluster_barrier_{arrive,arrive_relaxed,wait} "
       "__cluster_{map_shared_multicast,map_shared_rank,query_shared_rank}"},
      {{Asynchronous, UpdatesAny},
       "__nv_memcpy_async_shared_global_{4,8,16}{,_impl} "
       "__pipeline_{memcpy_async,commit,wait_prior,arrive_on} "
       "__mbarrier_{init,inval,arrive,arrive_and_drop,complete_tx,"
       "token_pending_count,maximum_count} "
       "__mbarrier_{test,try}_wait{,_parity}"},
      {{Barrier, None},
       "__syncthreads{,_and,_or,_count} __nvvm_bar0_{and,or,popc} "
       "__nvvm_{bar,barrier}_sync __barrier_sync"},
      {{Barrier | PartialBarrier, None},
       "__barrier_sync_count __nvvm_barrier_sync_cnt"},
      {{Transient, None},
       "clock{,64} __{,nvvm_}activemask "
       "__nvvm_read_ptx_sreg_{clock,clock64,smid,warpid,gridid,pm0,pm1,pm2,pm3,"
       "globaltimer}"},
      {{WarpCollective, None},
       "__syncwarp __shfl{,_up,_down,_xor}{,_sync} __ballot{,_sync} "
       "__{all,any,uni}_sync __reduce_{add,min,max,and,or,xor}_sync "
       "__nvvm_bar_warp_sync __nvvm_vote_{all,any,ballot,uni}{,_sync}"},
      {{WarpCollective, Results},
       "__match_{any,all}_sync __nvvm_match_any_sync_i{32,64} "
       "__nvvm_match_all_sync_i{32,64}p"},
      {{WarpCollective, UpdatesAny},
       "__hmma_{m16n16k16,m32n8k16,m8n32k16}_{ld_a,ld_b,ld_c_f16,ld_c_f32,"
       "st_c_f16,st_c_f32,mma_f16f16,mma_f16f32,mma_f32f16,mma_f32f32} "
       "__imma_{m16n16k16,m32n8k16,m8n32k16}_{ld_a,ld_b,mma}_{s8,u8} "
       "__imma_m8n8k32_{ld_a,ld_b,mma}_{s4,u4} "
       "__imma_{m16n16k16,m32n8k16,m8n32k16,m8n8k32}_{ld_c,st_c_i32} "
       "__bmma_m8n8k128_{ld_a_b1,ld_b_b1,ld_c,st_c_i32,mma_and_popc_b1,"
       "mma_xor_popc_b1} __dmma_m8n8k4_{ld_a,ld_b,ld_c,mma_f64,st_c_f64} "
       "__mma_bf16_{m16n16k16,m32n8k16,m8n32k16}_{ld_a,ld_b,mma_f32} "
       "__mma_tf32_m16n16k8_{ld_a,ld_b,ld_c,mma_f32} __mma_m16n16k8_st_c_f32"},
      {{Fence, None},
       "__threadfence{,_block,_system,_cluster} __nvvm_membar_{cta,gl,sys} "
       "__{,nv_}atomic_thread_fence __sync_synchronize"},
      {{Atomic, Updates, AtomicKind::Adds},
       "atomic{Add,Inc}{,_block,_system} __nv_atomic_{,fetch_}add"},
      {{Atomic, Updates, AtomicKind::Subtracts},
       "atomic{Sub,Dec}{,_block,_system} __nv_atomic_{,fetch_}sub"},
      {{Atomic, Updates, AtomicKind::Exchanges},
       "atomicExch{,_block,_system} __nv_atomic_exchange_n"},
      {{Atomic, Updates, AtomicKind::ComparesAndSwaps},
       "atomicCAS{,_block,_system} __ksplit_compare_and_swap"},
      {{Atomic, Updates},
       "atomic{Min,Max,And,Or,Xor}{,_block,_system} "
       "__nv_atomic_{,fetch_}{min,max,and,or,xor}"},
      {{Atomic, Loads}, "__nv_atomic_load_n"},
      {{Atomic, Stores}, "__nv_atomic_store_n"},
      {{Atomic, UpdatesAny},
       "__nvvm_atom_{,cta_,sys_}{add,and,cas,dec,inc,max,min,or,xchg,xor}_gen_"
       "{us,i,ui,ll,ull,f,d}"},
      {{0, Loads}, "__ld{g,ca,cs,lu}"},
      {{Uncached, Loads}, "__ldcg"},
      {{Volatile, Loads}, "__ldcv"},
      {{0, Stores}, "__st{wb,cg,cs,wt}"},
      {{0, Copies}, "{,__builtin_}{memcpy,memmove}"},
      {{0, Fills}, "{,__builtin_}memset"},
      {{0, UpdatesHidden},
       "surf{1D,2D,Cubemap}{,Layered}{read,write} surf3D{read,write}"},
      {{0, LoadsHidden},
       "tex{1D,2D,Cubemap}{,Layered}{,Lod,Grad} tex3D{,Lod,Grad} tex1Dfetch "
       "tex2Dgather"},
      {{Output, LoadsAny}, "printf vprintf __builtin_printf"},
      {{Output, None},
       "__assert_fail __assertfail __trap __builtin_trap __brkpt __nanosleep "
       "__prof_trigger"},
      {{Heap, None}, "{,__builtin_}malloc __nv_aligned_device_malloc"},
      {{Heap, UpdatesAny}, "{,__builtin_}free"},
      {{GridWide, None},
       "cudaCG{GetIntrinsicHandle,GetRank,GetSize,Synchronize,SynchronizeGrid} "
       "cudaGridDependencySynchronize cudaTriggerProgrammaticLaunchCompletion"},
      // The rest of the device runtime has no body, and so is refused too.
      {{DeviceLaunch, UpdatesAny},
       "cuda{LaunchDevice,GetParameterBuffer}{,V2} cudaGraphLaunch "
       "cudaMem{cpy,set}{,2D,3D}Async cudaDeviceSynchronize"},
      {{ReadsBlockIndex, None}, "__nvvm_read_ptx_sreg_{,n}ctaid_{x,y,z}"},
      {{ReadsThreadIndex, None},
       "__nvvm_read_ptx_sreg_{,n}tid_{x,y,z} __nvvm_read_ptx_sreg_laneid "
       "__nvvm_read_ptx_sreg_lanemask_{eq,le,lt,ge,gt}"},
      {{Approximate, Results},
       "__nv_fast_{cos,sin,sincos,tan,tanh,exp,exp10,log,log2,log10,pow,"
       "fdivide}f"},
      {{0, None},
       "__builtin_{assume,assume_aligned,expect,expect_with_probability,"
       "unreachable,is_constant_evaluated,constant_p,launder} "
       "__cvta_{global,shared,constant,local,grid_constant}_to_generic "
       "__cvta_generic_to_{global,shared,constant,local,grid_constant} "
       "__is{Global,Shared,Constant,GridConstant,Local} "
       "__nv_bswap{16,32,64}_impl "
       "__nvvm_isspacep_{global,shared,shared_cluster,const,local} "
       "__nvvm_get_smem_pointer "
       "__nvvm_{read_ptx_sreg_warpsize,prmt,fns,reflect} __dp4a "
       "__dp2a_{lo,hi}"},
      {{KeepsBits, None},
       "__nv_{double_as_longlong,longlong_as_double,float_as_int,float_as_uint,"
       "int_as_float,uint_as_float}"},
      {{0, Results}, "__builtin_nan{,s}{,f,l}"},
  };
  return Table;
}

/// These touch no memory but what their pointer parameters name.
bool isMathRoutine(llvm::StringRef Name) {
  static const llvm::StringSet<> Names = expandNames(
      "{,__nv_}{acos,acosh,asin,asinh,atan,atan2,atanh,cbrt,ceil,copysign,cos,"
      "cosh,cospi,cyl_bessel_i0,cyl_bessel_i1,erf,erfc,erfcinv,erfcx,erfinv,"
      "exp,exp10,exp2,expm1,fabs,fdim,fdivide,floor,fma,fmax,fmin,fmod,frexp,"
      "hypot,ilogb,j0,j1,jn,ldexp,lgamma,llrint,llround,log,log10,log1p,log2,"
      "logb,lrint,lround,modf,nan,nearbyint,nextafter,norm,norm3d,norm4d,"
      "normcdf,normcdfinv,pow,powi,rcbrt,remainder,remquo,rhypot,rint,rnorm,"
      "rnorm3d,rnorm4d,round,rsqrt,scalbln,scalbn,sin,sincos,sincospi,sinh,"
      "sinpi,sqrt,tan,tanh,tgamma,trunc,y0,y1,yn}{,f} "
      "{,__nv_}{,l,ll}abs {,__nv_}{,u,ll,ull}{min,max} fpclassify signbit "
      "is{finite,inf,nan,normal,unordered,greater,greaterequal,less,lessequal,"
      "lessgreater} __{,nv_}{finite,isfinite,isinf,isnan,signbit}{,d,f,l} "
      "__nv_{brev,clz,ffs,popc}{,ll} __nv_{,u}{hadd,rhadd,sad,mul24,mulhi,"
      "mul64hi} __nv_{d,f}{add,sub,mul,div,rcp,sqrt}_r{d,n,u,z} "
      "__nv_{fma,fmaf,fmaf_ieee,double2float}_r{d,n,u,z} "
      "__nv_{double,float}2{int,uint,ll,ull}_r{d,n,u,z} "
      "__nv_{int,uint,ll,ull}2{double,float}_r{d,n,u,z} "
      "__nv_{byte_perm,double2hiint,double2loint,hiloint2double,frsqrt_rn,"
      "rcp64h,saturatef,float2half_rn,half2float} "
      "__nv_v{abs,absss,add,addss,addus,haddu,neg,negss,sub,subss,subus}{2,4} "
      "__nv_v{absdiff,avg,max,min,sad}{s,u}{2,4} __nv_v{cmp,set}{eq,ne}{2,4} "
      "__nv_v{cmp,set}{ge,gt,le,lt}{s,u}{2,4}");
  return Names.contains(Name);
}

/// True in what every compilation includes by itself, and in the toolkit's
/// headers that add overloads of those functions.
bool isInToolkit(const FunctionDecl *Function) {
  static const llvm::StringSet<> Extras =
      expandNames("cuda_{fp16,bf16}.h mma.h "
                  "cuda_{pipeline,awbarrier}_primitives.h");
  const clang::SourceManager &Sources =
      Function->getASTContext().getSourceManager();
  for (clang::SourceLocation At =
           Sources.getExpansionLoc(Function->getLocation());
       At.isValid() && Sources.isInSystemHeader(At);
       At = Sources.getIncludeLoc(Sources.getFileID(At))) {
    llvm::StringRef Path = Sources.getFilename(At);
    llvm::StringRef Name = llvm::sys::path::filename(Path);
    if (Name == "prelude.cuh" ||
        (Extras.contains(Name) &&
         Sources.getFileManager().getOptionalFileRef(
             Path.drop_back(Name.size()).str() + "cuda_runtime.h")))
      return true;
  }
  return false;
}

bool isMath(const FunctionDecl *Callee) {
  const clang::ASTContext &Context = Callee->getASTContext();
  const clang::Builtin::Context &Builtins = Context.BuiltinInfo;
  // The target's builtins that read a special register are called const too.
  if (unsigned Id = Callee->getBuiltinID();
      Id && !Builtins.isTSBuiltin(Id) &&
      (Builtins.isConst(Id) || Builtins.isConstWithoutErrnoAndExceptions(Id) ||
       Builtins.isConstWithoutExceptions(Id)))
    return true;
  // The standard library has other functions of these names, such as min.
  static const llvm::StringSet<> Headers = expandNames(
      "__clang_cuda_{math,cmath,math_forward_declares,libdevice_declares}.h "
      "math_functions.hpp mathcalls.h prelude.cuh");
  const clang::SourceManager &Sources = Context.getSourceManager();
  return isMathRoutine(Callee->getName()) &&
         Headers.contains(llvm::sys::path::filename(Sources.getFilename(
             Sources.getExpansionLoc(Callee->getLocation()))));
}

} // namespace

std::optional<Intrinsic> classifyFunction(const FunctionDecl *Callee) {
  const clang::DeclContext *Scope =
      Callee->getDeclContext()->getRedeclContext();
  if (!Callee->getIdentifier() ||
      !(Scope->isTranslationUnit() || Scope->isStdNamespace()))
    return std::nullopt;
  std::optional<Intrinsic> Meaning = functions().find(Callee->getName());
  if (!Meaning && isMath(Callee))
    Meaning.emplace();
  const FunctionDecl *Definition = Callee->getDefinition();
  if (Meaning && (Definition ? isInToolkit(Definition)
                             : Callee->getBuiltinID() ||
                                   isInToolkit(Callee->getFirstDecl())))
    return Meaning;
  return std::nullopt;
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
  for (const Routine &Entry : Routines)
    for (llvm::StringRef Prefix : llvm::split(Entry.Prefixes, ' '))
      if (Name.starts_with(Prefix))
        return IsDouble ? Entry.Double : Entry.Single;
  return {1, IsDouble ? 0.5F : 0, 0};
}

} // namespace ksplit::frontend
