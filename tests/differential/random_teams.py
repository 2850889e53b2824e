"""Writes random kernels whose loops a team shares.

Their iterations are independent in part, and meet through sums, local arrays,
memory and atomics. A plan names each loop, whether that pays or not.
"""

from dataclasses import replace
from string import Template

from random_kernels import (ARGUMENTS, CUT, KEPT_CUT, NAMES, PARAMETERS,
                            Kernel, Scope, Writer, indented)

SHARED = "// shared"
# After an array that the lanes may have in common.
ARRAY = "// array"
LANES = [2, 3, 4, 5, 7, 8, 16, 32]
# The short ones overflow.
LIST_BYTES = [0, 0, 8, 24, 512]

# Each keeps its counter from 0 to 6.
HEADERS = [
    "for (int j = 0; j < 7; ++j)", "for (int j = 0; j < 4; j++)",
    "for (int j = 0; j < trips; ++j)", "for (int j = 6; j >= 0; --j)",
    "for (unsigned j = 1; j < 7; j += 2)", "for (int j = 1; j != 6; ++j)",
    "for (unsigned j = trips - 1; j < 7; j -= 1)",
    "for (long j = 0; j + 1 <= mode + 4; ++j)",
    "for (int j = i % 3; j < int(in[i] % 8); ++j)"]

STATE = [
    "const int trips = in[i] % 8;",
    "unsigned *row = counts + 200 + 7 * i;",
    "unsigned acc = in[i], last = 1, spare = 2;", "double real = 0.5;",
    "long long total = -5;",
    f"unsigned cells[7] = {{}}; {ARRAY}", f"unsigned wide[21] = {{}}; {ARRAY}",
    f"unsigned scratch[3]; {ARRAY}", "cells[0] = in[i + 1], wide[1] = acc;",
    "for (int k = 0; k < 3; ++k) scratch[k] = 4 + k;",
    "unsigned gate[7] = {1, 2, 3, 4, 5, 6, 7};",
    "Pair kept = {1, 1.5, {2, 3}};"]

RESULTS = [
    "FOLD(acc);", "FOLD(last);", "FOLD(unsigned(real * 1024));",
    "for (int k = 0; k < 7; ++k) FOLD(cells[k]);",
    "for (int k = 0; k < 21; ++k) FOLD(wide[k]);", "FOLD(scratch[2]);",
    "FOLD(kept.key + kept.parts[1]);", "FOLD(row[i % 7]);",
    "FOLD(unsigned(total >> 9));"]

OWN_VALUES = ["unsigned(j)", "in[i + j]", "in[(7 * j + i) % kWords]",
              "heavy(in[i + j])"]
SHARED_VALUES = [
    "acc", "last", "spare", "cells[j]", "cells[j]", "cells[3]", "row[j]",
    "row[j]", "row[6 - j]", "(j < 6 ? row[j + 1] : 1u)", "wide[3 * j]",
    "(j > 0 ? cells[j - 1] : 2u)", "scratch[0]", "scratch[j % 3]",
    "kept.parts[1]", "b[4 * i + 2]"]

# $u and $v are values, and $c is a condition.
STATEMENTS = [
    "acc += $u;", "acc = acc * 31u + $u;", "acc ^= $u + $v;", "last = $u;",
    "real += ($u & 1023) * 0.3;",
    "real = real * 0.5 + sqrt(($u & 255) + 0.5);",
    "{ double part = ($u & 63) * 0.7; real += part; }",
    "{ const unsigned got = $u; if (got < acc) { acc = got; last = j; } }",
    "{ unsigned got = $u; if (acc & 1) got += 3; acc += got; }",
    "{ unsigned got = $u, more = got + 1; row[j] = more; acc += got; }",
    "if ($c) ++spare;", "total -= $u;",
    "if ($c) last = $u;", "spare = $u; acc += spare;",
    "spare = $u; row[j] = spare;", "if ($c) spare = $u; row[j] += spare;",
    "cells[j] = $u;", "cells[j] += $u;", "if ($c) cells[j] = $u;",
    "cells[j] = $u; cells[j] ^= cells[j] >> 3; acc += cells[j];",
    "cells[6 - j] = $u;", "if (j < 6) cells[j + 1] ^= $u;",
    "wide[j + 7 * (scratch[1] % 3)] += $u;",
    "cells[$u % 7] += 1;", "wide[3 * j + 1] = $u;", "wide[2 * j] += $u;",
    "for (int k = 0; k < 3; ++k) wide[j + 7 * k] = $u + k;",
    "for (int k = 0; k < 3; ++k) wide[2 * j + k] ^= $u + k;",
    "for (int k = 0; k < 3; ++k) scratch[k] = $u + k; acc += scratch[j % 3];",
    "for (int k = 0; k < 2; ++k) scratch[k] = $u; row[j] = scratch[j % 3];",
    "for (int k = 2; k >= 0; --k) scratch[k] += in[i + j + k] * $u;",
    "for (int k = 1; k < 6; k += 2) { if ($c) break; acc += in[k + j]; }",
    "{ int k; for (k = 0; k < 3; ++k) { if ($c) break; acc += $u; }"
    " acc = acc * 3u + k; }",
    "{ int k = 5; if ($c) for (k = 0; k < 3; ++k) acc = acc * 3u + $u;"
    " acc = acc * 5u + k; }",
    "for (int k = 0; k < trips; ++k) acc = acc * 3u + in[i + j + k];",
    "for (int k = 0; k < int($u % 3); ++k) row[j] += in[k];",
    "{ unsigned own[2] = {$u, $v}; if (acc & 2) acc += own[last & 1]; }",
    "{ Pair own = {$u, 2.5, {1, $v}}; if (own.key < acc) kept = own; }",
    "kept.parts[j & 1] += $u;", "row[j] = $u;", "row[j] += $u;",
    "row[6 - j] ^= $u;", "if (j < 6) row[j + 1] += $u;", "row[j / 2] = $u;",
    "row[$u % 7] = $v;", "counts[200u + 7u * i + j] += $u;",
    "atomicAdd(&row[j], $u);", "acc += atomicAdd(&row[j], $u);",
    "{ const unsigned old = atomicExch(&row[j % 2], $u); cells[j] = old; }",
    "atomicAdd(&counts[$u % 4], 1u);", "b[4 * i + 2] = $u;",
    "gate[j] = gate[j] * 3u + $u;", "gate[j] ^= $u; row[j] += gate[j];",
    "gate[j] += $u; cells[j] = gate[j];", "row[j] = gate[6 - j];",
    "if ($c) continue;", "if ($c) continue;", "if (acc % 3 == 0) continue;"]

# Inner loops of unknown length. $w is a value that also depends on k.
LONG_LOOPS = [
    "for (int k = 0; k < trips; ++k) { $body }",
    "for (int k = int($u % 5); k >= 0; --k) { $body }",
    "for (int k = 0; k < 18; ++k) { $body }",
    "{ int k = 0; while (++k < trips) { $body } }",
    "{ int k = 0; do { $body } while (++k < trips); }",
    "for (int m = 0; m < 2; ++m) for (int k = m; k < trips; ++k) { $body }",
    "for (int m = 0; m < trips; m += 2) { const unsigned lift = in[m + j];"
    " for (int k = 0; k < 3; ++k) { $body acc += lift; } }",
    "for (int m = 0; m < trips; m += 3) { unsigned inner;"
    " for (int k = 0; k <= m; ++k) { inner = $w; acc = acc * 3u + inner; } }",
    "for (int m = 0; m < trips; m += 3) { unsigned prior;"
    " for (int k = 0; k <= m; ++k) { if (k) acc += prior;"
    " prior = acc ^ $w; } }",
    "for (int m = 0; m < trips; m += 3) { acc = acc * 7u + m;"
    " for (int k = 0; k < m; ++k) { $body } }"]
LONG_STATEMENTS = [
    "acc = acc * 3u + $w;", "acc = acc * 3u + $w;", "if ($c) continue;",
    "real += ($w & 1023) * 0.3;", "if ($w % 3 == 0) continue;",
    "if ($w % 7 == 0) break;", "if (acc % 7 == 0) break;",
    "if ($w & 1) last = last * 5u + k; else acc ^= acc << 1;",
    "{ const unsigned got = $w; atomicAdd(&row[j], got); acc += acc ^ got; }",
    "{ double part = ($w & 63) * 0.7; real += part; }",
    "{ unsigned got = $w; if (acc & 1) got += 3; acc += got; }",
    "row[j] += $w;", "acc = acc * 3u + row[j];", "cells[$w % 7] += k;",
    "cells[j] += $w;", "total += $w;", "b[4 * i + 2] = $w;",
    "for (int q = 0; q < 3; ++q) scratch[q] = scratch[q] * 3u + $w;"]


class TeamWriter(Writer):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.made.schedule = "team"
        # Of a value in a shared loop, that it reads what others may write.
        self.dependence = self.dice.choice([0, 0.1, 0.3])

    def iteration_value(self, scope: Scope) -> str:
        def leaf() -> str:
            if self.chance(self.dependence):
                return self.dice.choice(SHARED_VALUES)
            own = [name for name, kind in scope.variables.items()
                   if kind == "scalar"]
            return self.dice.choice(OWN_VALUES + own * 2)
        return self.dice.choice([leaf(), f"({leaf()} * 7u + {leaf()})",
                                 f"MIX({leaf()}, {leaf()})"])

    def long_loop(self) -> str:
        body = " ".join(self.dice.choices(LONG_STATEMENTS,
                                          k=self.dice.randint(1, 3)))
        return self.dice.choice(LONG_LOOPS).replace("$body", body)

    def inner_shared_loop(self, first: str, second: str,
                          third: str) -> list[str]:
        bound = self.dice.choice(["trips", "3", f"int({first} % 7)"])
        statement = self.dice.choice([
            "row[k] += $w;", "cells[k] ^= $w;", "acc = acc * 3u + $w;",
            "total += $w;", "wide[k + 7 * (j % 3)] = $w;"])
        return [f"for (int k = 0; k < {bound}; ++k) {{ {SHARED}",
                f"  if ({third} % 4 == k) continue;",
                "  " + statement.replace("$w", f"MIX({second}, in[i + k])"),
                "}"]

    def iteration(self, scope: Scope) -> list[str]:
        lines: list[str] = []
        taken: set[str] = set()
        for _ in range(self.dice.randint(1, 4 - scope.depth)):
            first, second, third = (self.iteration_value(scope)
                                    for _ in range(3))
            if self.chance(0.3):
                name = self.dice.choice(sorted(set(NAMES) - taken))
                if name not in scope.variables:
                    taken.add(name)
                    lines.append(f"unsigned {name} = {first};")
                    scope.variables[name] = "scalar"
            if scope.depth == 0 and self.chance(0.08):
                lines += self.inner_shared_loop(first, second, third)
            elif self.chance(0.12):
                lines += ["{", *self.block(replace(scope.inner(), depth=2), 1),
                          "}"]
            elif scope.depth < 2 and self.chance(0.2):
                lines += [f"if ({third} % 3 != 0) {{",
                          *self.iteration(scope.inner()), "} else {",
                          *self.iteration(scope.inner()), "}"]
            else:
                text = (self.long_loop() if self.chance(0.2)
                        else self.dice.choice(STATEMENTS))
                lines.append(Template(text).substitute(
                    u=first, v=second, c=f"{third} % 3 == 1",
                    w=f"MIX({second}, in[i + j + k])"))
        return indented(lines)

    def shared_loop(self) -> list[str]:
        body = self.iteration(Scope({"i": "fixed", "j": "fixed"},
                                    may_continue=True))
        if self.chance(0.15):
            return ["{", "  int j;",
                    f"  for (j = 1; j < trips; j += 2) {{ {SHARED}", *body,
                    "  }", "  FOLD(unsigned(j));", "}"]
        return [f"{self.dice.choice(HEADERS)} {{ {SHARED}", *body, "}"]

    def loops(self, scope: Scope) -> list[str]:
        lines = list(STATE)
        for _ in range(self.dice.randint(1, 2)):
            loop = self.shared_loop()
            lines += self.dice.choice([
                loop, loop, [f"if ({self.condition(scope)}) {{", *loop, "}"],
                ["for (int step = 0; step <= mode; ++step) {", *loop,
                 "  cells[step] += acc;", "  row[step] ^= last;", "}"]])
            if self.chance(0.4):
                lines += ["{", *self.block(scope.inner(), 2), "}"]
        return indented(lines + [each for each in RESULTS if self.chance(0.7)]
                        + ["FOLD(acc);"])

    def write(self) -> Kernel:
        made = self.made
        scope = Scope({"i": "fixed", "seed": "scalar"}, returns="return;")
        loops = self.loops(scope)
        body = ["  int i = blockIdx.x * 64 + threadIdx.y * blockDim.x + "
                "threadIdx.x;", "  if (i >= n)", "    return;"]
        # As the plan file names the function of the loops.
        holder = made.name
        if self.chance(0.3):
            name = self.define(f"__device__ void @({PARAMETERS}, int i, "
                               "unsigned seed) {", loops)
            body.append(f"  {name}({ARGUMENTS}, seed);")
            holder, first = f"{made.name}+{len(body)}/{name}", 1
        else:
            first = len(body) + 1
            body += loops
        shared, arrays = (
            ", ".join(f"{holder}+{first + index}"
                      for index, line in enumerate(loops)
                      if line.endswith(mark) and self.chance(share))
            for mark, share in ((SHARED, 1),
                                (ARRAY, self.dice.choice([0, 0, 0.7]))))
        made.plan = (f"variants: [{{team: {{lanes: {self.dice.choice(LANES)}, "
                     f"loops: [{shared}], arrays: [{arrays}], "
                     f"list-bytes: {self.dice.choice(LIST_BYTES)}}}}}]")
        made.text = "\n".join(
            [*(line for callee in self.callees for line in callee),
             f"__global__ void {made.name}({PARAMETERS}, unsigned seed, "
             "Pair given) {",
             *body, "}", ""]).replace(CUT, "//").replace(KEPT_CUT, "")
        block = self.dice.choice(["64", "dim3(16, 4)"])
        other = self.dice.choice(["b", "b", "b", "mode == 1 ? a : b"])
        made.launch = (f"{made.name}<<<3, {block}>>>(in, a, {other}, counts, "
                       "kThreads - 21, mode, options, 5, Pair{});")
        return made
