"""Writes random CUDA programs that have no race and no undefined behaviour.

A thread writes only its own elements, adds to counters in any order, and meets
its block at barriers only where all its live threads take the same way. Some
kernels also wait for another thread. Those must be refused, and never run.
"""

import random
from dataclasses import dataclass, replace
from string import Template
from typing import Optional

import random_forms as forms

SCHEDULES = ["marked", "marked", "chain", "queue", "dispatch",
             "device-dispatch", "planned", "mixed", "variants", "sort"]
# Few, so that they often hide each other and ksplit's own.
NAMES = ["x", "y", "z", "w", "sum", "frame", "lane", "batch"]
CUT = "// ksplit: cut"
# Not among those from which a few are chosen.
KEPT_CUT = "// kept cut"
# Where each of two arms starts, and where the second ends.
ARM = "// arm"
# After the header of a loop that the plan unrolls.
UNROLLED = "// unrolled"
PARAMETERS = ("const unsigned *in, unsigned *a, unsigned *b, "
              "unsigned *counts, int n, int mode, Options options")
ARGUMENTS = "in, a, b, counts, n, mode, options, i"

PRELUDE = """#include <cstdio>
#define MIX(u, v) ((u) * 2654435761u ^ (v) >> 3)
#define FOLD(value) do { a[4 * i] = MIX(a[4 * i], value); } while (0)
#define UNTIL(test) while (!(test))
// The executor compiles once, and as the device's pass of nvcc over GCC would.
#ifdef KSPLIT_EXECUTOR_CUDA_RUNTIME_H
#undef __clang__
#undef __GNUC__
#define __GNUC__ 12
#define __NVCC__ 1
#define __CUDA_ARCH__ 900
#endif
#ifdef __CUDA_ARCH__
#define ARCHITECTURE __CUDA_ARCH__
#else
#define ARCHITECTURE 0
#endif
struct Pair { unsigned key; double real; unsigned parts[2]; };
struct Base { unsigned member; };
struct Level { short level; };
class Options : public Level {
  enum class Kind : unsigned char { Off, Rough, Exact } kind;
  float gain;

public:
  double strength;
  Options(int mode, double real)
      : Level{short(mode - 1)}, kind(Kind(mode)), gain(real), strength(real) {}
  __device__ bool isExact() const { return kind == Kind::Exact; }
  __device__ bool isOff() const { return kind == Kind::Off; }
  __device__ const float &getGain() const { return gain; }
  __device__ int order() const {
    if (isOff())
      return 1;
    return level > 0 ? 3 : level + 2;
  }
};
__constant__ int deviceMode = 1;

// Takes 96 registers.
__device__ unsigned heavy(unsigned seed) {
  unsigned v[96];
#pragma unroll
  for (int k = 0; k < 96; ++k) v[k] = seed * (k + 3);
  for (unsigned r = 0; r < 2 + (seed & 7); ++r) {
#pragma unroll
    for (int k = 0; k < 96; ++k) v[k] += v[(k + 7) % 96] >> 5;
  }
  return v[0] ^ v[50];
}

constexpr int kThreads = 3 * 64, kWords = 4 * 2 * kThreads;
unsigned *in, *a, *b, *counts;
// In one allocation, and in four.
unsigned *layouts[2][4];

// The arrays start equal for each kernel, and the hash of all is printed.
template <class Launch> void test(const char *name, Launch launch) {
  static unsigned host[kWords];
  const double reals[] = {0, 0.75, 2, __builtin_nan(""), -1, 1e-40};
  unsigned state = 1;
  for (auto &arrays : layouts) {
    for (unsigned *array : arrays) {
      for (unsigned &word : host)
        word = (state = state * 1664525u + 1013904223u) >> 4;
      cudaMemcpy(array, host, sizeof host, cudaMemcpyHostToDevice);
    }
    in = arrays[0], a = arrays[1], b = arrays[2], counts = arrays[3];
    for (int run = 0; run < 6; ++run)
      launch(run % 3, Options(run % 3, reals[run]));
    for (unsigned *array : arrays) {
      cudaMemcpy(host, array, sizeof host, cudaMemcpyDeviceToHost);
      for (unsigned word : host)
        state = (state << 5 | state >> 27) * 2654435761u + word;
    }
  }
  printf("%s %08x %d\\n", name, state, int(cudaGetLastError()));
}
"""


@dataclass(frozen=True)
class Scope:
    """What a statement may use and do."""

    # By name: "scalar", "fixed", "real", "array", "pair" or "pointer".
    variables: dict[str, str]
    depth: int = 0
    has_barriers: bool = False
    may_break: bool = False
    may_continue: bool = False
    # The statement that leaves the function, less its value.
    returns: Optional[str] = None

    def inner(self, is_uniform: bool = False) -> "Scope":
        return replace(self, variables=dict(self.variables),
                       depth=self.depth + 1,
                       has_barriers=self.has_barriers and is_uniform)


@dataclass
class Kernel:
    name: str
    schedule: str
    text: str = ""
    launch: str = ""
    # The keys of its entry in the plan file, if it has one.
    plan: str = ""
    # Its name in that file, if it is a lambda or a functor.
    listed: str = ""
    waits: bool = False
    has_late_overload: bool = False
    has_shared_table: bool = False


def indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]


class Writer:
    """Writes one kernel. CUT stands wherever a cut could go, at first."""

    def __init__(self, seed: int) -> None:
        self.dice = random.Random(seed)
        self.made = Kernel(f"kernel{seed}", self.dice.choice(SCHEDULES))
        self.callees: list[list[str]] = []
        self.counters = 0
        self.has_shuffles = False
        # As the plan file names them.
        self.tables: list[str] = []
        self.unrolled: list[str] = []

    def chance(self, probability: float) -> bool:
        return self.dice.random() < probability

    def fresh(self, stem: str) -> str:
        self.counters += 1
        return f"{stem}{self.counters}"

    def local(self, scope: Scope) -> str:
        """An unsigned that can be assigned."""
        name, kind = self.dice.choice(
            [each for each in scope.variables.items()
             if each[1] not in ("fixed", "real")] or [("a[4 * i + 1]", "")])
        index = self.dice.choice(["0", "1", "i & 1", "in[i] & 1"])
        return {"array": f"{name}[{index}]", "pointer": f"*{name}",
                "pair": self.dice.choice([f"{name}.key",
                                          f"{name}.parts[{index}]"]),
                }.get(kind, name)

    def own_element(self) -> str:
        return f"{self.dice.choice('ab')}[4 * i + {self.dice.randrange(4)}]"

    def reals(self, scope: Scope) -> list[str]:
        return [name + (".real" if kind == "pair" else "")
                for name, kind in scope.variables.items()
                if kind in ("real", "pair")]

    def value(self, scope: Scope, depth: int = 0) -> str:
        if depth > 1 or self.chance(0.35):
            fixed = [f"unsigned({name})" for name, kind
                     in scope.variables.items() if kind == "fixed"]
            reals = [f"unsigned({name})" for name in self.reals(scope)]
            return self.dice.choice(
                [self.local(scope), self.local(scope), self.local(scope),
                 self.own_element(), "in[i]", f"{self.dice.randrange(99)}u",
                 self.dice.choice(fixed + reals)])
        left, right = (self.value(scope, depth + 1) for _ in range(2))
        return self.dice.choice(
            [f"({left} + {right})", f"({left} ^ {right})",
             f"({left} * 31u + {right})", f"MIX({left}, {right})",
             f"in[{left} % kWords]", f"({left} & 4 ? {right} : {left})"])

    def condition(self, scope: Scope) -> str:
        return f"{self.value(scope, 1)} % {self.dice.randint(2, 5)} == 1"

    def uniform_test(self) -> str:
        first, second = self.dice.sample(forms.UNIFORM_TESTS, 2)
        return self.dice.choice([first, first, first, f"!({first})",
                                 f"({first} && {second})",
                                 f"({first} || {second})"])

    def partly_uniform_test(self, scope: Scope) -> str:
        return self.dice.choice([" && ", " || "]).join(self.dice.sample(
            [self.uniform_test(), self.condition(scope)], 2))

    def declaration(self, scope: Scope, taken: set[str]) -> list[str]:
        name = self.dice.choice([each for each in NAMES if each not in taken])
        taken.add(name)
        scope.variables.pop(name, None)
        first, second = self.value(scope), self.value(scope)
        target, other = self.local(scope), self.local(scope)
        kind, text = self.dice.choice([
            ("scalar", f"unsigned {name} = {first};"),
            ("scalar", f"unsigned {name}; {name} = {first};"),
            ("fixed", f"const unsigned {name} = {first};"),
            ("fixed", f"const auto {name} = {self.own_element()};"),
            ("real", f"double {name} = ({first} & 1023) * 0.3;"),
            ("array", f"unsigned {name}[3] = {{{first}, {second}}};"),
            ("pair", f"Pair {name} = {{{first}, 1.5, {{{second}, 2}}}};"),
            ("scalar", f"unsigned &{name} = {target};"),
            ("pointer", f"unsigned *{name} = &{self.own_element()};"),
            ("pointer",
             f"unsigned *{name} = {first} & 1 ? &{target} : &{other};")])
        scope.variables[name] = kind
        return [text]

    def assignment(self, scope: Scope) -> list[str]:
        value = self.value(scope)
        forms = [f"{self.local(scope)} {each} {value};"
                 for each in ("=", "+=", "^=")]
        forms += [f"{self.own_element()} = {value};", f"FOLD({value});",
                  self.dice.choice([
                      f"atomicAdd(&counts[{value} % 4], 1u);",
                      f"atomicMax(&counts[4], {value});",
                      f"FOLD(in[i] + atomicAdd(&counts[8 + i], {value}));"])]
        forms += [f"{name} = {name} * 0.25 + sqrt(({value} & 255) + 0.5);"
                  for name in self.reals(scope)[:2]]
        pairs = [name for name, kind in scope.variables.items()
                 if kind == "pair"]
        if len(pairs) > 1:
            forms.append("{} = {};".format(*self.dice.sample(pairs, 2)))
        return [self.dice.choice(forms)]

    def jump(self, scope: Scope) -> list[str]:
        jumps = ["break;"] * scope.may_break
        jumps += ["continue;"] * scope.may_continue
        if scope.returns:
            jumps.append(scope.returns.format(self.value(scope)))
        if not jumps:
            return self.assignment(scope)
        test = self.dice.choice([self.condition(scope)] * 3 + [
            self.uniform_test(), self.partly_uniform_test(scope)])
        return [f"if ({test})", f"  {self.dice.choice(jumps)}"]

    def branch(self, scope: Scope) -> list[str]:
        is_uniform = self.chance(0.25)
        test = (self.uniform_test() if is_uniform
                else self.partly_uniform_test(scope) if self.chance(0.15)
                else self.condition(scope))
        lines = [f"if ({test}) {{", *self.block(scope.inner(is_uniform))]
        if self.chance(0.5):
            lines += ["} else {", *self.block(scope.inner())]
        return [*lines, "}"]

    def switch(self, scope: Scope) -> list[str]:
        selector = self.dice.choice(["mode", "options.order()",
                                     *[f"{self.value(scope, 1)} % 5"] * 2])
        lines = [f"switch ({selector}) {{"]
        for label in self.dice.sample(
                ["case 0:", "case 1: case 3:", "case 2:", "default:"], 3):
            arm = replace(scope.inner(), may_break=True)
            lines += [f"{label} {{", *self.block(arm, 1),
                      *["  break;"] * self.chance(0.7), "}"]
        return [*lines, "}"]

    def loop_over(self, scope: Scope, array: str) -> list[str]:
        name = self.fresh("each")
        body = replace(scope.inner(), may_break=True, may_continue=True)
        body.variables[name] = "scalar"
        return [f"for ({self.dice.choice(['unsigned ', 'auto &'])}{name} : "
                f"{array}) {{", *self.block(body, 2), "}"]

    def loop(self, scope: Scope) -> list[str]:
        arrays = [each for each, kind in scope.variables.items()
                  if kind == "array"]
        if arrays and self.chance(0.4):
            return self.loop_over(scope, self.dice.choice(arrays))
        counter = self.fresh("k")
        is_uniform = self.chance(0.5)
        body = scope.inner(is_uniform)
        may_jump = not body.has_barriers
        body = replace(body, may_break=may_jump, may_continue=may_jump)
        body.variables[counter] = "fixed"
        bound = self.dice.choice(["3", "mode + 1", "mode", "options.order()"]
                                 if is_uniform
                                 else ["i % 4", "int(in[i] % 8)"])
        test = f"++{counter} <= {bound}"
        if not is_uniform and self.chance(0.5):
            test += f" && !({self.condition(scope)})"
        first, last = self.dice.choice([
            ([f"for (int {counter} = 0; {counter} < {bound}; ++{counter}) {{"],
             "}"),
            ([f"for (int {counter} = {bound}; {counter} > 0; --{counter}) {{"],
             "}"),
            ([f"int {counter} = 0;", f"while ({test}) {{"], "}"),
            ([f"int {counter} = 0;", "do {"], f"}} while ({test});")])
        return [*first, *self.block(body), last]

    def define(self, head: str, body: list[str], end: str = "}") -> str:
        """Returns the name, which stands for the @ in `head`."""
        name = f"{self.made.name}_call{len(self.callees)}"
        self.callees.append([head.replace("@", name), *body, end])
        return name

    def call(self, scope: Scope) -> list[str]:
        first, second, third = self.dice.sample(NAMES, 3)
        inner = Scope({first: "scalar", second: "scalar", third: "pointer",
                       "i": "fixed", "N": "fixed"},
                      scope.depth + 1, returns="return {};")
        meets = scope.has_barriers and self.chance(0.5)
        if meets:
            inner = replace(inner, has_barriers=True, returns=None)
        body = self.block(inner, taken={first, second, third})
        name = self.define(
            f"template <int N> __device__ unsigned @({PARAMETERS}, int i, "
            f"{'unsigned *tile, int t, ' * meets}unsigned {first}, "
            f"unsigned &{second}, unsigned *{third}) {{",
            [*body, f"  return {f'++{first}, ' * self.chance(0.2)}"
             f"{self.value(inner)};"])
        call = (f"{name}<{self.dice.randrange(9)}>({ARGUMENTS}, "
                f"{'tile, t, ' * meets}{self.value(scope)}, "
                f"{self.local(scope)}, &{self.local(scope)})")
        if not meets and self.chance(0.5):
            return self.conditional_call(scope, call)
        return self.dice.choice([
            [f"{call};"], [f"{self.local(scope)} ^= {call} + 1;"],
            [f"if ({call} & 1)", f"  FOLD({self.value(scope)});"]])

    def conditional_call(self, scope: Scope, call: str) -> list[str]:
        test = self.dice.choice([self.condition(scope), "mode == 1"])
        if self.chance(0.6):
            first, second = self.dice.sample([call, self.value(scope)], 2)
            return self.dice.choice([
                [f"{self.local(scope)} ^= {test} ? {first} : {second};"],
                [f"if ({test} {self.dice.choice(['&&', '||'])} {call} & 1)",
                 f"  FOLD({self.value(scope)});"]])
        counter = self.fresh("k")
        body = self.block(replace(scope.inner(), may_break=True,
                                  may_continue=self.chance(0.5)), 1)
        test = f"++{counter} <= 3 && {call} % 4"
        return [f"int {counter} = 0;", *self.dice.choice([
            [f"while ({test}) {{", *body, "}"],
            ["do {", *body, f"}} while ({test});"]])]

    def method_call(self, scope: Scope) -> list[str]:
        """Passes a struct by value, and returns it."""
        passed = self.dice.choice(NAMES)
        inner = Scope({passed: "pair", "member": "scalar", "own": "array",
                       "i": "fixed"},
                      scope.depth + 1, returns="return Pair{{{}, 0.5}};")
        body = self.block(inner, taken={passed})
        name = self.define(
            "struct @ : Base { unsigned own[2]; __device__ Pair "
            f"run({PARAMETERS}, int i, Pair {passed}) {{",
            [*body, f"  return {passed};"], "} };")
        holder, result = self.fresh("object"), self.fresh("result")
        first, second = self.value(scope), self.value(scope)
        given = self.dice.choice(
            [each for each, kind in scope.variables.items() if kind == "pair"]
            + [f"Pair{{{first}, 2.5, {{1, 2}}}}"])
        call = f"{holder}.run({ARGUMENTS}, {given})"
        if self.chance(0.3):
            call = f"{self.condition(scope)} ? {given} : {call}"
        scope.variables.update({f"{holder}.member": "scalar", result: "pair",
                                f"{holder}.own": "array"})
        return [f"{name} {holder} = {{{{{first}}}, {{{second}, 7}}}};", CUT,
                f"Pair {result} = {call};"]

    def whole(self, scope: Scope) -> list[str]:
        """A statement with no cut in it, which changes what is outside it."""
        name = self.fresh("each")
        inner = Scope(dict(scope.variables), scope.depth + 2)
        body = [line for line in self.block(inner, 2) if line.strip() != CUT]
        if self.chance(0.5):
            return [f"auto {name} = [&] {{", *body, "};", CUT, f"{name}();"]
        return ["{", f"if ({self.condition(scope)})", f"  goto {name};", "{",
                *body, "}", f"{name}:;", "}"]

    def exchange(self, scope: Scope) -> list[str]:
        if not scope.has_barriers:
            return self.assignment(scope)
        if self.has_shuffles and self.chance(0.4):
            return [f"{self.local(scope)} += "
                    f"__shfl_xor_sync(~0u, {self.value(scope)}, 5);"]
        return [f"tile[t] += {self.value(scope)};", CUT, "__syncthreads();",
                CUT, f"{self.local(scope)} += tile[(t + 37) % 64];", CUT,
                "__syncthreads();"]

    def fill(self, form: str, scope: Scope) -> str:
        return Template(form).substitute(
            name=self.fresh(f"{self.made.name}_"), value=self.value(scope),
            local=self.local(scope), element=self.own_element())

    def assembly(self, scope: Scope) -> list[str]:
        return [self.fill(self.dice.choice(forms.ASSEMBLY), scope)]

    def late_overload(self, scope: Scope) -> list[str]:
        before, result, after = self.dice.choice(forms.LATE_OVERLOADS)
        *lines, call = self.fill("\n".join([
            before,
            "__device__ unsigned ${name}_call(unsigned *a, int i, "
            "unsigned v) {",
            "  FOLD(v);", f"  {KEPT_CUT}", f"  return {result};", "}", after,
            "$local ^= ${name}_call(a, i, $value);"]), scope).split("\n")
        self.callees.append(lines)
        self.made.has_late_overload = True
        return [call]

    def compiler_test(self, scope: Scope) -> list[str]:
        first, second = self.assignment(scope), self.assignment(scope)
        directive = self.dice.choice(forms.DIRECTIVES)
        if self.chance(0.35):
            return [directive, *first, "#else", *second, "#endif"]
        if self.chance(0.5):
            return [f"{self.dice.choice(forms.CONSTANT_TESTS)} {{",
                    *indented(first), "} else {", *indented(second), "}"]
        # One version of the helper does nothing, and so may be left out.
        name = self.fresh(f"{self.made.name}_")
        one, other = self.dice.sample(
            [f"__device__ void {name}(unsigned &v) {{ {body} }}"
             for body in ("", "v = v * 3 + 1;")], 2)
        self.callees.append([directive, one, "#else", other, "#endif"])
        return [f"{name}({self.local(scope)});"]

    def add_wait(self, body: list[str]) -> None:
        name = self.fresh(f"{self.made.name}_")
        self.callees.append([f"__device__ unsigned {name}(unsigned *at) {{ "
                             f"{self.dice.choice(forms.POLLS)} }}"])
        wait = Template(self.dice.choice(forms.WAITS)).substitute(name=name)
        if self.chance(0.4):
            callee = self.define(f"__device__ void @({PARAMETERS}, int i) {{",
                                 [f"  {wait}"])
            wait = f"{callee}({ARGUMENTS});"
        places = [index for index, line in enumerate(body)
                  if line.strip() == CUT]
        body.insert(self.dice.choice(places), f"  {{ {wait} }}")
        self.made.waits = True

    def insert_at_cut(self, lines: list[str], added: list[str]) -> None:
        places = [index for index, line in enumerate(lines)
                  if line.strip() == CUT]
        if places:
            at = self.dice.choice(places)
            lines[at:at] = indented(["{", *indented(added), "}"])

    def table(self, function: str) -> list[str]:
        name = self.fresh("table")
        self.tables.append(f"{function}/{name}")
        return [Template(line).substitute(name=name, cut=CUT)
                for line in self.dice.choice(forms.TABLES)]

    def add_edits(self, body: list[str]) -> None:
        if self.chance(0.6):
            self.insert_at_cut(body, self.table(self.made.name))
        if self.chance(0.6):
            leaf = self.fresh(f"{self.made.name}_")
            for caller in [body, *self.callees]:
                if caller is body or self.chance(0.5):
                    self.insert_at_cut(caller, [f"{leaf}(in, a, i);"])
            self.callees.insert(0, [
                f"__device__ void {leaf}(const unsigned *in, unsigned *a, "
                "int i) {", *indented(self.table(leaf)), "}"])
        if self.chance(0.5):
            self.insert_at_cut(body, [
                Template(line).substitute(cut=CUT, unrolled=UNROLLED)
                for line in forms.FREED_ARRAY])

    def add_shared_table(self, body: list[str]) -> list[str]:
        """Returns the lines that fill it."""
        def written(form: list[str]) -> list[str]:
            return [Template(line).substitute(name="common", cut=CUT)
                    for line in form]

        for form in self.dice.choices(forms.SHARED_TABLE_READS, k=2):
            self.insert_at_cut(body, written(form))
        body += indented(written(forms.SHARED_TABLE_READS[0]))
        self.made.has_shared_table = True
        return written(self.dice.choice(forms.SHARED_TABLES))

    def block(self, scope: Scope, most: int = 3,
              taken: Optional[set[str]] = None) -> list[str]:
        taken = set(taken or ())
        simple = [self.assignment, self.assignment, self.jump, self.exchange,
                  self.dice.choice([self.assembly, self.assembly,
                                    self.compiler_test, self.late_overload])]
        nested = [self.branch, self.switch, self.loop, self.loop, self.call,
                  self.dice.choice([self.method_call, self.whole])]
        lines: list[str] = []
        for _ in range(self.dice.randint(1 + most // 2, most)):
            if len(taken) < len(NAMES) and self.chance(0.5):
                lines += [CUT, *self.declaration(scope, taken)]
            nests = self.chance(0.55 - 0.17 * scope.depth)
            lines += [CUT, *self.dice.choice(nested if nests
                                             else simple)(scope)]
        if self.chance(0.6 - 0.25 * scope.depth):
            # Tempts a stage to load again what has been overwritten since.
            old = self.fresh("old")
            lines = [f"const unsigned {old} = {self.own_element()};", *lines,
                     CUT, f"FOLD({old});"]
        return indented([*lines, CUT, f"FOLD({self.value(scope)});"])

    def ladder(self, scope: Scope) -> list[str]:
        rungs = self.dice.choice(forms.LADDERS)
        lines: list[str] = []
        for rung in rungs:
            lines += [f"if ({rung}) {{", *self.block(scope.inner(), 1),
                      *["  FOLD(heavy(in[i]));"] * (
                          rung == rungs[-1] or self.chance(0.5)), "}"]
        return lines

    def heavy_rest(self, scope: Scope) -> list[str]:
        """Heavy code that an early exit skips."""
        test = self.dice.choice([self.dice.choice(forms.UNIFORM_TESTS)] * 2 + [
            f"{self.dice.choice(forms.UNIFORM_TESTS)} || in[i] % 3 == 0"])
        if self.chance(0.5):
            inner = Scope({"v": "scalar", "i": "fixed"}, 2,
                          returns="return {};")
            name = self.define(
                f"__device__ unsigned @({PARAMETERS}, int i, unsigned v) {{",
                [f"  if ({test})", "    return v + 1;", *self.block(inner, 2),
                 "  return heavy(v);"])
            return [f"seed = {name}({ARGUMENTS}, {self.value(scope)});",
                    "FOLD(seed);"]
        counter = self.fresh("k")
        return [f"for (int {counter} = 0; {counter} < 2; ++{counter}) {{",
                "  FOLD(3u);", f"  if ({test})",
                f"    {self.dice.choice(['break', 'continue'])};",
                *self.block(scope.inner(), 2), "  FOLD(heavy(in[i]));", "}"]

    def heavy_arms(self, scope: Scope) -> list[str]:
        schedule = self.made.schedule
        if schedule == "planned" or (schedule == "dispatch"
                                     and self.chance(0.6)):
            return indented(
                self.dice.choice([self.ladder, self.heavy_rest])(scope))
        test = self.dice.choice(forms.UNIFORM_TESTS)
        if schedule == "device-dispatch":
            test = (f"deviceMode == {self.dice.randrange(3)}"
                    + f" {self.dice.choice(['&&', '||'])} {test}"
                    * self.chance(0.5))
        return indented([
            f"if ({test}) {{",
            f"  FOLD(7u); {ARM}", *self.block(scope.inner(), 1),
            "  FOLD(heavy(in[i]));", "} else {", f"  FOLD(9u); {ARM}",
            *self.block(scope.inner(), 1), f"}} {ARM}"])

    def body(self) -> list[str]:
        shape = self.dice.choice(
            {"queue": ["guarded", "strided"], "sort": ["guarded"]}.get(
                self.made.schedule, ["guarded", "strided", "tiled", "tiled"]))
        self.has_shuffles = shape == "tiled" and self.chance(0.3)
        scope = Scope({"i": "fixed", "seed": "scalar", "given": "pair"},
                      has_barriers=shape == "tiled",
                      may_continue=shape == "strided",
                      returns=None if self.has_shuffles else "return;")
        has_arms = self.made.schedule.endswith(("dispatch", "variants")) or (
            self.made.schedule == "planned" and self.chance(0.6))
        lines = self.heavy_arms(scope) if has_arms else []
        lines += self.block(scope, 5)
        start = ["const int t = threadIdx.y * blockDim.x + threadIdx.x;",
                 "int i = blockIdx.x * 64 + t;"]
        if self.made.schedule == "sort":
            start += ["int trips = in[i] % 7;", "float level = in[i + 1];"]
        if (self.made.schedule in ("queue", "sort", "mixed")
                and shape != "tiled" and self.chance(0.35)):
            start += self.add_shared_table(lines)
        if shape == "strided":
            return indented([*start, "for (; i < 2 * n; i += 64 * gridDim.x) "
                             "{", *lines, "}"])
        return indented(start + (
            ["if (i >= n)", "  return;"] if shape == "guarded" else
            [self.dice.choice(["__shared__ unsigned tile[64];",
                               "extern __shared__ unsigned tile[];"]),
             "tile[t] = in[i];"])) + lines

    def keep_cuts(self, lines: list[str], count: int) -> list[str]:
        places = [index for index, line in enumerate(lines)
                  if line.strip() == CUT][1:]
        kept = self.dice.sample(places, min(count, len(places)))
        return [line for index, line in enumerate(lines)
                if line.strip() != CUT or index in kept]

    def variant(self, cuts: list[int], without: range = range(0)) -> str:
        """Takes lines, counted from the kernel's opening brace."""
        name = self.made.name
        queued = {"queue": 1, "mixed": 0.5, "variants": 0.3}.get(
            self.made.schedule, 0)
        kept = [line for line in cuts if line not in without]
        ways = ["queue" if self.chance(queued) else "grid" for _ in kept]
        if self.made.schedule == "sort":
            ways[0] = self.dice.choice([
                "sort, by: [trips]", "sort, by: [trips, level], bins: 99",
                "sort, by: [level], local: true"])
        listed = ", ".join(f"{{before: {name}+{line}, regroup: {way}}}"
                           for line, way in zip(kept, ways))
        arm = f"{name}+{without.start}" if without else ""
        tables, unrolled = (
            ", ".join(each for each in names if self.chance(0.8))
            for names in (self.tables, self.unrolled))
        return (f"{{without: [{arm}], cuts: [{listed}], static: [{tables}], "
                f"unrolled: [{unrolled}]}}")

    def assuming(self, variant: str) -> str:
        """At times, it takes the launch's arguments to be constants."""
        if not self.chance(0.2):
            return variant
        has_mode = self.made.schedule == "variants"
        tests = "n == 171" + " && mode == 1" * has_mode
        return f"{{assume: {tests}, {variant[1:]}" + f", {variant}" * has_mode

    def plan(self, body: list[str]) -> str:
        schedule = self.made.schedule
        if schedule == "planned":
            return ""
        if schedule.endswith("dispatch"):
            on_device = str(schedule != "dispatch").lower()
            return f"arms: auto, select-on-device: {on_device}"
        cuts = [index + 2 for index, line in enumerate(body)
                if line.strip() == CUT]
        if schedule == "sort":
            # Outside all loops, and after the keys.
            cuts.insert(0, body.index("    return;") + 2)
        self.unrolled = [f"{self.made.name}+{index + 1}" for index, line
                         in enumerate(body) if line.endswith(UNROLLED)]
        if schedule != "variants":
            return f"variants: [{self.assuming(self.variant(cuts))}]"
        first, second, end = (index + 1 for index, line in enumerate(body)
                              if line.endswith(ARM))
        variants = [
            self.variant(cuts * self.chance(0.6), range(first, second)),
            self.assuming(
                self.variant(cuts, range(second, end * self.chance(0.7))))]
        return f"variants: [{', '.join(variants)}]"

    def write(self) -> Kernel:
        made = self.made
        is_template = made.schedule == "marked" and self.chance(0.3)
        body = self.body()
        if not is_template and self.chance(0.08):
            self.add_wait(body)
        if self.chance(0.5):
            self.add_edits(body)
        lines = [line for callee in self.callees for line in callee]
        lines = self.keep_cuts(
            lines, self.dice.randint(0, 2) * (made.schedule == "marked"))
        kept = CUT if made.schedule == "marked" and self.chance(0.6) else ""
        lines = [line.replace(KEPT_CUT, kept) for line in lines]
        has_cuts = made.schedule in ("marked", "chain", "queue", "mixed",
                                     "variants")
        body = self.keep_cuts(body, self.dice.randint(1, 3) * has_cuts)
        if made.schedule != "marked":
            made.plan = self.plan(body)
            body = [line.replace(CUT, "// cut") for line in body]
        made.text = "\n".join(
            [*lines, "template <class T> " * is_template +
             f"__global__ void {made.name}({PARAMETERS}, unsigned seed, "
             "Pair given) {", *body, "}", ""])
        block = self.dice.choice(["64", "dim3(16, 4)"])
        other = self.dice.choice(["b", "b", "b", "mode == 1 ? a : b"])
        made.launch = (f"{made.name}{'<int>' * is_template}"
                       f"<<<3, {block}, 256>>>(in, a, {other}, counts, "
                       "kThreads - 21, mode, options, 5, "
                       "Pair{3, 0.5, {8, 9}});")
        return made


def write_program(kernels: list[Kernel]) -> str:
    return "\n".join([
        PRELUDE, *(each.text for each in kernels), "int main() {",
        "  cudaMalloc(&in, 4 * kWords * sizeof *in);",
        "  for (int k = 0; k < 4; ++k) {",
        "    layouts[0][k] = in + k * kWords;",
        "    cudaMalloc(&layouts[1][k], kWords * sizeof *in);", "  }",
        *(f'  test("{each.name}", [](int mode, Options options) {{ '
          f'{each.launch} }});'
          for each in kernels if not each.waits), "}", ""])


def write_plans(kernels: list[Kernel], file: str) -> str:
    return "\n".join([
        "version: 2", "kernels:",
        *(f"- {{kernel: '{each.listed or each.name}', file: {file}, "
          f"architecture: sm_90, {each.plan}}}"
          for each in kernels if each.plan), ""])
