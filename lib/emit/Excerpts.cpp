#include "emit/Excerpts.h"
#include "emit/Surroundings.h"
#include "model/Excerpt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

namespace ksplit::emit {
using namespace model;

void nameExcerpts(const Kernel &Kernel, const program::Program &Program,
                  Names &Spellings, std::set<std::string> &Taken) {
  for (unsigned Index : Program.edits().Excerpts) {
    const Excerpt &Copied = *Kernel.Excerpts[Index];
    for (const Quotation &Part : Copied.Text)
      if (!Part.Function.empty() && !Spellings.Excerpts.contains(Part.Function))
        Spellings.Excerpts[Part.Function] =
            freshName(Kernel, Kernel.Name + "_" + Part.Function, Taken);
    Spellings.ExcerptScopes[Index] = freshName(
        Kernel, Spellings.Excerpts[Copied.function().Name] + "_scope", Taken);
  }
  for (auto [Variant, Own] : llvm::zip(Program.Variants, Spellings.Variants))
    for (unsigned Index : Variant.Edited.Excerpts)
      if (const Excerpt &Copied = *Kernel.Excerpts[Index];
          Copied.IsCalledFromKernelsFile)
        Own.Copies.insert(*Spellings.Excerpts.find(Copied.function().Name));
}

/// Its own functions, and those of the other copies that it calls.
static CopyNames namesWithin(const Excerpt &Copied, const Kernel &Kernel,
                             const Names &Names) {
  CopyNames Own;
  for (const Quotation &Part : Copied.Text)
    if (!Part.Function.empty())
      Own.insert(*Names.Excerpts.find(Part.Function));
  for (unsigned Index : llvm::make_first_range(Names.ExcerptScopes))
    if (const Excerpt &Callee = *Kernel.Excerpts[Index];
        std::ranges::count(Copied.Meaning, Callee.LinkName, &Entity::LinkName))
      Own.insert(*Names.Excerpts.find(Callee.function().Name));
  return Own;
}

/// All of its declarations stand in \p Scope, whatever namespaces they were in.
static void printNamespaces(const Excerpt &Copied, const std::string &Scope,
                            const CopyNames &Copies, Writer &Out) {
  std::map<std::string, std::set<std::string>> Namespaces;
  std::string Text;
  for (const Quotation &Part : Copied.Text) {
    Namespaces.insert(Part.Namespaces.begin(), Part.Namespaces.end());
    Text += renamed(Part.Text, Copies);
  }
  std::set<std::string> Aliases;
  for (const auto &[Qualified, Headers] : Namespaces) {
    if (!Headers.empty())
      Out.line("using namespace ::" + Qualified + ";");
    std::string Name = Qualified.substr(Qualified.rfind(':') + 1);
    if (llvm::StringRef(Text).contains(Name + "::") ||
        llvm::StringRef(Text).contains(Name + ";"))
      Aliases.insert(Name);
  }
  for (const std::string &Name : Aliases)
    Out.line(llvm::formatv("namespace {0} = {1};", Name, Scope));
}

static void printAdapter(const Excerpt &Copied,
                         llvm::ArrayRef<std::string> Types,
                         const std::string &Scope, const std::string &Name,
                         Writer &Out) {
  std::vector<std::string> Parameters;
  std::vector<std::string> Arguments;
  for (auto [Index, Given] : llvm::enumerate(Types)) {
    std::string Argument = "argument" + std::to_string(Index + 1);
    Parameters.push_back(Given + (Given.ends_with('*') ? "" : " ") + Argument);
    const std::string &Taken = Copied.function().Parameters[Index];
    Arguments.push_back(
        Given == Taken
            ? Argument
            : llvm::formatv("const_cast<{0}>({1})", Taken, Argument).str());
  }
  Out.line("// As its callers declare it.");
  Out.list(Copied.Head + " " + Name, Parameters, " {");
  Out.indent();
  Out.list("return " + Scope + "::" + Name, Arguments, ";");
  Out.close();
}

static void printExcerpt(const Excerpt &Copied, const std::string &Scope,
                         const CopyNames &Copies, Writer &Out) {
  const Entity &Function = Copied.function();
  std::string File =
      stringLiteral(llvm::sys::path::filename(Function.Where.File));
  Out.line("// " + Function.Name + ", copied from " + File + ".");
  Out.line("namespace " + Scope + " {");
  printNamespaces(Copied, Scope, Copies, Out);
  std::map<std::string, std::string> Macros;
  for (const Quotation &Part : Copied.Text)
    for (const auto &[Name, Definition] : Part.Macros)
      Macros[Name] = renamed(Definition, Copies);
  withDefinitions(Macros, Out, [&] {
    for (const Quotation &Part : Copied.Text) {
      if (llvm::StringRef(Part.Text).contains('{'))
        Out.blankLine();
      Out.locate(Part.Where);
      Out.userText(renamed(Part.Text, Copies), Part.Where.Column);
    }
  });
  Out.line("}");
  const std::string &Name = Copies.at(Function.Name);
  Out.line("using " + Scope + "::" + Name + ";");
  for (const std::vector<std::string> &Types : Copied.OtherParameters)
    printAdapter(Copied, Types, Scope, Name, Out);
}

bool isHiddenFromHost(const SplitKernel &Split) {
  return llvm::any_of(Split.Program->edits().Excerpts, [&](unsigned Index) {
    return Split.kernel().Excerpts[Index]->IsHiddenFromHost;
  });
}

void printExcerpts(const SplitKernel &Split, const Names &Names, Writer &Out) {
  if (Names.ExcerptScopes.empty())
    return;
  // The host's compiler would warn, as only stages call the copies.
  bool Silences = !isHiddenFromHost(Split);
  if (Silences) {
    Out.directive("#pragma GCC diagnostic push");
    Out.directive("#pragma GCC diagnostic ignored \"-Wunused-function\"");
  }
  Out.line("namespace {");
  for (const auto &[Index, Scope] : Names.ExcerptScopes) {
    const Excerpt &Copied = *Split.kernel().Excerpts[Index];
    Out.blankLine();
    printExcerpt(Copied, Scope, namesWithin(Copied, Split.kernel(), Names),
                 Out);
  }
  Out.line("} // namespace");
  if (Silences)
    Out.directive("#pragma GCC diagnostic pop");
  Out.blankLine();
}

} // namespace ksplit::emit
