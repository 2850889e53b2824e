"""Pieces of random kernels that depend on no scope.

In each, $value stands for an expression, $local for an unsigned that can be
assigned, $element for one of the thread's own elements, and $name for a name
that nothing else has.
"""

# What stands before a callee, what the callee returns for its unsigned `v`,
# and what stands between the callee and the kernel. Text that moves from the
# callee to the kernel would find another function there.
LATE_OVERLOADS = [
    ("__device__ unsigned $name(long v) { return v + 1; }",
     "$name(int(v & 255))",
     "__device__ unsigned $name(int v) { return v + 777; }"),
    ("namespace ${name}_space { struct Root { unsigned id; }; }\n"
     "struct ${name}_Leaf : ${name}_space::Root {};\n"
     "__device__ unsigned $name(const ${name}_Leaf &of) { return of.id; }",
     "$name(${name}_Leaf{{v}})",
     "namespace ${name}_space {\n"
     "__device__ unsigned $name(${name}_Leaf &&of) { return of.id + 77; }\n}"),
    ("__device__ unsigned $name(double v) { return v + 1; }\n"
     "__device__ unsigned $name(int v, int more) { return v + more; }",
     "$name(int(v & 255))",
     "__device__ unsigned $name(int, int = 777);"),
    ("struct ${name}_Leaf;\n"
     "__device__ unsigned $name(const void *) { return 1; }\n"
     "__device__ unsigned $name(const Base *) { return 777; }",
     "v + $name((const ${name}_Leaf *)a)",
     "struct ${name}_Leaf : Base {};"),
    ("struct ${name}_Box { unsigned id; __device__ operator unsigned() const "
     "{ return id; } };",
     "${name}_Box{v} + 1u",
     "__device__ unsigned operator+(${name}_Box, unsigned) { return 777; }"),
]

# Where the architecture is tested, the answer is the same from sm_90 on.
DIRECTIVES = [
    "#if __GNUC__ >= 5", "#if __GNUC__ < 5", "#ifdef __NVCC__",
    "#ifndef __NVCC__", "#ifdef __clang__", "#ifdef __CUDA_ARCH__",
    "#if __CUDA_ARCH__ >= 900", "#if __CUDA_ARCH__ < 900",
    "#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 800"]
CONSTANT_TESTS = ["if (__GNUC__ >= 5)", "if constexpr (__GNUC__ == 4)",
                  "if (ARCHITECTURE >= 900)",
                  "if constexpr (ARCHITECTURE < 900)"]

# Each is true in some launches and false in others, alike in all threads.
UNIFORM_TESTS = [
    "mode == 0", "mode == 1", "mode != 1", "mode < 1", "mode == 2",
    "options.isExact()", "!options.isOff()", "options.order() >= 2",
    "options.level < 0", "options.strength > 0", "options.strength <= 0.75",
    "options.strength != 0", "0.5f < options.getGain()",
    "options.getGain() >= 1.5", "bool(options.getGain())"]
LADDERS = [[f"options.order() >= {rung}" for rung in (1, 2, 3)],
           [f"mode > {rung}" for rung in (0, 1)],
           [f"options.strength > {rung}" for rung in (0, 0.5, 1)],
           ["mode & 1", "options.getGain() < 1", "options.isExact()"]]

# assembly.py must know each instruction.
ASSEMBLY = [
    'asm("mad.lo.u32 %0, %1, 31, %0;" : "+r"($local) : "r"($value));',
    'asm volatile("xor.b32 %0, %1, 9;" : "=r"($local) : "r"($value));',
    'asm("{ .reg .pred p; setp.lt.u32 p, %1, 1000000; @p mov.u32 %0, %1; }"'
    ' : "+r"($local) : "r"($value));',
    'asm volatile("st.global.u32 [%0], %1;" :: "l"(&$element), "r"($value)'
    ' : "memory");',
    'asm volatile("ld.global.cg.u32 %0, [%1];" : "=r"($local)'
    ' : "l"(&$element) : "memory");',
    'asm volatile("red.global.add.u32 [%0+4], %1;" :: "l"(counts), "r"($value)'
    ' : "memory");',
    'asm volatile("atom.global.add.u32 %0, [%1], 3;" : "=r"($local)'
    ' : "l"(counts + 8 + i) : "memory");',
    '{ unsigned *$name = a + 4 * i; asm volatile("st.u32 [%0], %1; '
    'add.u64 %0, %0, 4;" : "+l"($name) : "r"($value) : "memory"); '
    '*$name += 5; }',
    '{ unsigned $name = $value; asm volatile("st.u32 [%0], %1;" :: '
    '"l"(&$name), "r"($name + 1) : "memory"); FOLD($name); }',
    '{ unsigned $name = $value; asm("add.cc.u32 %0, %0, 4000000000; '
    'addc.u32 %1, %1, 0;" : "+r"($name), "+r"($local)); FOLD($name); }',
]

# The body of a function that reads `at` as another thread has left it.
POLLS = [
    "return *(volatile unsigned *)at;", "return atomicOr(at, 0u);",
    "return atomicAdd(at, 0u);", "return atomicCAS(at, 1u, 0u);",
    "return atomicExch(at, 0u);", "return __ldcg(at);",
    "__threadfence(); return *at;",
    "return __nv_atomic_load_n(at, __NV_ATOMIC_ACQUIRE);",
    'unsigned seen; asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(seen)'
    ' : "l"(at) : "memory"); return seen;',
    'unsigned seen; asm volatile("ld.global.cg.u32 %0, [%1];" : "=r"(seen)'
    ' : "l"(at)); return seen;',
]
# Each waits by calling such a function, which is $name.
WAITS = [
    "while (!$name(counts)) {}",
    "do __nanosleep(9); while ($name(counts) != i);",
    "for (int k = 0; k < n;) if ($name(counts + k)) ++k;",
    "for (int k = 0; k < n; k += $name(counts + k)) b[4 * i] += k;",
    "for (int k = 0; k < n; ++k) if (!$name(counts + k)) --k;",
    "for (int k = 0;; k = (k + 1) % n) if ($name(counts + k)) break;",
    "for (bool done = false; !done;) if ($name(counts)) done = true;",
    "for (int k = 0; k < n;) { if (!$name(counts)) continue; ++k; }",
    "for (b[4 * i] = 0; !b[4 * i];) b[4 * i] = $name(counts);",
    "${name}_again: if (!$name(counts)) goto ${name}_again;",
    "for (;;) if ($name(counts)) goto ${name}_done; ${name}_done:;",
    "UNTIL($name(counts) > 2);",
]

# Each declares a table of constants, and reads it. A cut could go at $cut.
TABLES = [
    ["unsigned $name[4] = {3, 1u << 20, MIX(5u, 64u)};", "$cut",
     "FOLD($name[in[i] % 4]);", "$cut", "FOLD($name[a[4 * i] & 1]);"],
    ["const double $name[][2] = {{0.5, 9}, {77, 1e3}};", "$cut",
     "FOLD(unsigned($name[i & 1][in[i] & 1] * 3));"],
    ["short $name[3];", "$name[2] = 7;", "$cut", "FOLD(in[i]);",
     "$name[0] = 70000;;", "$name[1] = -2.5;", "$cut",
     "FOLD(i & 2 ? $name[in[i] % 3] : $name[1]);"],
]
FREED_ARRAY = [
    "unsigned freed[3];", "for (int k = 0; k < 3; ++k) $unrolled",
    "  freed[k] = in[i + k] + a[4 * i];", "$cut",
    "for (int k = 2; k >= 0; --k) { $unrolled",
    "  if (freed[k] % 5 == 0) break;", "  FOLD(freed[k]);", "}"]

# Each fills `$name` alike in every block, before any thread leaves. `t` is the
# thread's place in its block of 64.
SHARED_TABLES = [
    ["__shared__ unsigned $name[64];", "$name[t] = in[t] + n;",
     "__syncthreads();"],
    ["__shared__ unsigned short $name[100];",
     "for (int k = t; k < 100; k += 64)", "  $name[k] = in[k] * seed;",
     "__syncthreads();"],
    ["__shared__ double $name[64];", "if (t == 5)",
     "  for (int k = 0; k < 64; ++k) $name[k] = k * 2.5 + mode;",
     "__syncthreads();"],
    ["__shared__ unsigned ${name}_raw[64];", "__shared__ unsigned $name[64];",
     "${name}_raw[t] = MIX(in[63 - t], given.key);", "__syncthreads();",
     "$name[t] = ${name}_raw[(t + 9) % 64] + t;", "__syncthreads();"],
]
# Each reads such a table, anywhere after that.
SHARED_TABLE_READS = [
    ["FOLD(unsigned($name[in[i] % 64]));"],
    ["FOLD(unsigned($name[t]) + unsigned($name[a[4 * i] & 63]));"],
    ["const auto *entry = &$name[in[i] & 31];", "$cut",
     "FOLD(unsigned(entry[a[4 * i] & 31]));"],
]
