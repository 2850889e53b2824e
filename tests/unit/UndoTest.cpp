#include "rewrite/Undo.h"
#include "TestSupport.h"

namespace ksplit::rewrite {
namespace {

using Replacement = std::pair<const char *, const char *>;

constexpr const char *Include = "#include \"ksplit_runtime/ksplit.cuh\"\n";

/// The restored text, or the error's message.
std::string restored(const std::string &Text) {
  auto Found = undo("a.cu", Text);
  if (!Found)
    return toDiagnostic(Found.takeError()).Message;
  return Found->value_or(model::UserText{"untouched"}).Text;
}

/// Of a split file in which \p Old has become \p New.
std::string restoredAfter(llvm::StringRef Old, llvm::StringRef New) {
  std::string Code = "// Stage 1.\nvoid k_split();\n";
  std::string Text = std::string(Include) + "void k() {}\n\n" +
                     openingComment("k", "0a 0b", Code) + Code +
                     "// End of the code generated from k.\nint mine;\n";
  return restored(Text.replace(Text.find(Old), Old.size(), New));
}

TEST(Undo, StopsAtAnEditOfAnyLine) {
  for (auto [Old, New] :
       std::initializer_list<Replacement>{{"0b).", "0b). Mine."},
                                          {"(0a", "mine (0a"},
                                          {"Do not", "\n// Mine.\n// Do not"},
                                          {"edit.", "edit. Mine."},
                                          {"Do not edit", "Do not touch"},
                                          {"\n// Stage", " Mine.\n// Stage"},
                                          {"Stage 1", "Stage one"},
                                          {"// End", "// Mine.\n// End"},
                                          {"k.\nint", "k. Mine.\nint"}})
    EXPECT_EQ(restoredAfter(Old, New), "this generated code has been edited")
        << New;
}

TEST(Undo, ReadsCommentsThatWereBrokenElsewhere) {
  for (auto [Old, New] : std::initializer_list<Replacement>{
           {"0b). Do", "\n// 0b).\n// Do"},
           {"\n// End of the", " // End of\n  // the"},
           {"Checksum ", "Checksum\n// "},
           {"\n// Stage", " Stage\n//"},
           {"generated from k.", "generated from\n// k."},
           {Include, ""}})
    EXPECT_EQ(restoredAfter(Old, New), "void k() {}\nint mine;\n") << New;
}

TEST(Undo, KeepsCommentsInWhatItTakesBack) {
  EXPECT_EQ(restoredAfter(".cuh\"", ".cuh\" // Mine."),
            "// Mine.\nvoid k() {}\nint mine;\n");
  EXPECT_EQ(restored(std::string(Include) +
                     "k_split(/*a*/ ksplit::launch(1, /*b*/ 2), x);"),
            "k<<</*a*/1, /*b*/ 2>>>(x);");
  EXPECT_EQ(restored(std::string(Include) +
                     "[&](const ksplit::Launch &c) { k_split(c, x); // a\n"
                     "}(ksplit::launch(1, /*b*/ 2));"),
            "k<<<1, /*b*/ 2>>>(x)// a\n;");
}

TEST(Undo, ReadsAnOrderedLaunchWithNothingAdded) {
  auto Launch = [](const std::string &Start) {
    return restored(Include + Start + " k_split(c); }(ksplit::launch(1, 2));");
  };
  EXPECT_EQ(Launch("[&](ksplit::Launch const &c) {"), "k<<<1, 2>>>();");
  EXPECT_THAT(Launch("[&](const ksplit::Launch &c) { mine();"),
              testing::HasSubstr("ksplit did not write"));
}

TEST(Undo, StopsAtAnotherWrapperInALaunchByAddress) {
  auto Launch = [](const std::string &Wrapper) {
    return restored(Include +
                    ("ksplit::launchKernel((" + Wrapper + "), k<3>, 1);"));
  };
  EXPECT_EQ(Launch("&::a::k_split<3>"), "cudaLaunchKernel(k<3>, 1);");
  for (const char *Wrapper :
       {"&k_split<4>", "&mine", "a ? &j_split : &k_split"})
    EXPECT_THAT(Launch(Wrapper), testing::HasSubstr("ksplit did not write"));
}

} // namespace
} // namespace ksplit::rewrite
