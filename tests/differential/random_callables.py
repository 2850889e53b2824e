"""Turns a random kernel into a lambda or a functor with the same body."""

import random
import re

from random_kernels import PARAMETERS, Kernel

PRELUDE = """#include "imitations.cuh"
namespace loops {
template <class Work> __global__ void onceKernel(Work work) { work(); }
template <class Work> void once(dim3 block, Work work) {
  onceKernel<<<3, block, 256>>>(work);
}
}
"""
GIVEN = f"{PARAMETERS}, unsigned firstSeed, Pair firstPair"
# The body changes these two, and so has copies. They keep the lines in place.
COPIES = "unsigned seed = firstSeed; Pair given = firstPair;"
OWN_INDEX = re.compile(r"  const int t = .*\n  int i = .*")
LIBRARY_CALLS = [
    "amrex::ParallelFor(kThreads,",
    "Kokkos::parallel_for(Kokkos::RangePolicy<Kokkos::Cuda>(0, kThreads),",
    "RAJA::forall<RAJA::cuda_exec<64>>("
    "RAJA::TypedRangeSegment<int>{{0, kThreads}},"]
# A library's callable may not know its thread.
NEEDS_THREAD = re.compile(r"\bt\b|gridDim|__shared__|__sync|__shfl")


def as_functor(name: str, body: str) -> str:
    # No cut can be in an operator whose macro names a member, as FOLD would.
    members = GIVEN.replace(",", ";").replace("*a;", "*first;")
    values = ", ".join(re.findall(r"(\w+)(?:,|$)", GIVEN))
    return (f"struct {name}_Work {{ {members};\n"
            f"__device__ void operator()() const {{ {COPIES} "
            f"unsigned *const a = first;\n{body}}}}};\n"
            f"void {name}(dim3 block, {GIVEN}) {{ "
            f"loops::once(block, {name}_Work{{{values}}}); }}\n")


def as_lambda(name: str, body: str, call: str, index: str) -> str:
    # nvcc lets no `if constexpr` be the first to name a capture.
    uses = ("(void)in, (void)a, (void)b, (void)counts, (void)n, (void)mode, "
            "(void)options;") * ("if constexpr" in body)
    return (f"void {name}(dim3 block, {GIVEN}) {{\n"
            f"{call} [=] __device__({index}) {{ {COPIES} {uses}\n"
            f"{body}}}); }}\n")


def as_callable(made: Kernel) -> Kernel:
    """A kernel that waits stays as it is, since it is never launched."""
    if made.waits:
        return made
    dice = random.Random(made.name)
    name = made.name
    callees, template, body = re.split(
        rf"(template <class T> )?__global__ void {name}\(.*\n", made.text)
    body = body.removesuffix("}\n")
    indexless, count = OWN_INDEX.subn("\n", body)
    # As the plan file names the kernel, and the way to the body.
    made.listed, path = f"{name}::lambda1", f"{name}_lambda1+0/lambda"
    if count and not NEEDS_THREAD.search(indexless):
        text = as_lambda(name, indexless, dice.choice(LIBRARY_CALLS), "int i")
    elif template or dice.random() < 0.7:
        text = as_lambda(name, body, "loops::once(block,", "")
    else:
        text = as_functor(name, body)
        made.listed, path = f"{name}_Work", f"{name}_Work+0/operator()"
        made.plan = re.sub(r"\b(n|mode) ==", r"work.\1 ==", made.plan)
    made.text = callees + (template or "") + text
    made.plan = re.sub(rf"\b{name}\+", f"{path}+", made.plan)
    # No table is made static in a callable.
    made.plan = re.sub(r"static: \[.*?\]", "static: []", made.plan)
    made.launch = re.sub(r"<<<3, (.*?)(?:, 256)?>>>\(", r"(\1, ", made.launch)
    return made
