// The text that the model and each analysis show of themselves.
#include "SplitFixture.h"
#include "analysis/flow/Dependence.h"

namespace ksplit {
namespace {

/// It starts with a line break, as the raw strings here do.
std::string dumped(llvm::function_ref<void(llvm::raw_ostream &)> Dump) {
  std::string Text = "\n";
  llvm::raw_string_ostream Out(Text);
  Dump(Out);
  return Text;
}

TEST(Dump, ShowsTheModel) {
  model::Unit Read = readBody("if (i < n) count[i] = twice(n);",
                              "__device__ int twice(int x) { return 2 * x; }");
  EXPECT_EQ(dumped([&](auto &Out) { Read.Kernels.at(0)->dump(Out); }), R"(
kernel kernel
  parameter a#0, 8 bytes
  parameter b#1, 8 bytes
  parameter count#2, 8 bytes
  parameter n#3, 4 bytes
  local i#4, 4 bytes
  local twice_result#5, 4 bytes
  local x#6, 4 bytes
  s0 block
    s2 code sequence(declare i#4, store4(&i#4, convert(+(*(blockIdx.x, blockDim.x), threadIdx.x))))
    s4 if
      s6 code <(load4(&i#4), load4(&n#3))
      s7 block
        s8 code store4(offset(load8[makes-pointer](&count#2), multiply(load4(&i#4), 4)), sequence(call 0, load4(&twice_result#5)))
      s15 block
call 0 of twice
  s9 block
    s10 code sequence(declare x#6, store4(&x#6, load4(&n#3)))
    s13 block
      s14 code store4(&twice_result#5, *(2, load4(&x#6)))
      s12 jump leaves s9
)");
}

TEST(Dump, ShowsWherePointersPoint) {
  analysis::Facts Analysis(
      readBody("double row[4], *second = row + 1, *either = n ? a : row + i;"
               "*(double **)b = second;")
          .Kernels.at(0));
  EXPECT_EQ(dumped([&](auto &Out) { Analysis.pointers().dump(Out); }), R"(
a#0 -> *a#0
b#1 -> *b#1
count#2 -> *count#2
second#6 -> row#5@8
either#7 -> row#5@[0,32) *a#0
row#5 escapes
)");
}

TEST(Dump, ShowsEffects) {
  analysis::Facts Analysis(
      readBody("double x = a[i]; x += heavy(x); atomicAdd(count, x);")
          .Kernels.at(0));
  EXPECT_EQ(dumped([&](auto &Out) { Analysis.dump(Out); }), R"(
s2: writes i#4; kills i#4; thread-index|block-index; work 1.2
s4: reads a#0 i#4; writes x#5; kills x#5; loads *a#0; work 0.0
s6: reads x#5; writes x#5 heavy_result#6; kills heavy_result#6; work 1901.4
s24: reads count#2 x#5; updates *count#2; atomic; work 2.0
call 0: reads x#5; writes heavy_result#6; kills heavy_result#6; work 1900.8
)");
}

TEST(Dump, ShowsAddresses) {
  analysis::Facts Analysis(
      readBody("b[n * 2 + 1] = a[count[threadIdx.x]];").Kernels.at(0));
  EXPECT_EQ(dumped([&](auto &Out) { Analysis.dumpAddresses(Out); }), R"(
loads *count#2, 4 bytes at count#2 + 4 * threadIdx.x
loads *a#0, indirect
stores *b#1, 8 bytes at 8 + b#1 + 16 * n#3
)");
}

TEST(Dump, ShowsWhatALoopDependsOn) {
  analysis::Facts Analysis(
      readBody("while (count[i] > 0) { if (a[0] > 0) b[i] = 1; ++i; }")
          .Kernels.at(0));
  analysis::LoopDependence Dependence(
      Analysis, Analysis.flowOf(Analysis.kernel().Body.Children.back()), false);
  EXPECT_EQ(dumped([&](auto &Out) { Dependence.dump(Out); }), R"(
carries i#4
leaves by i#4 use2
use2 reads *count#2; address by i#4; always runs
use4 reads *a#0; address by nothing; always runs
use7 writes *b#1; address by i#4; runs by use4
)");
}

} // namespace
} // namespace ksplit
