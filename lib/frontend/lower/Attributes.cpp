#include "frontend/lower/Attributes.h"
#include "frontend/lower/NameTable.h"
#include "frontend/lower/Syntax.h"
#include "clang/AST/Attr.h"
#include "clang/Lex/Preprocessor.h"

namespace ksplit::frontend {
using namespace clang;

namespace {

constexpr diag::kind UnknownAttributeWarnings[] = {
    diag::warn_unknown_attribute_ignored,
    diag::warn_unknown_attribute_ignored_suggestion};
constexpr StringRef MessageStart = "unknown attribute '";

/// Without the scope and the underscores of `gnu::__cold__`.
StringRef plainName(StringRef Name) {
  Name.consume_front("gnu::");
  Name.consume_front("__gnu__::");
  return Name.starts_with("__") && Name.ends_with("__") ? Name.trim('_') : Name;
}

/// Hints and checks, and what ksplit reads elsewhere.
bool isHarmless(StringRef Name) {
  static const llvm::StringSet<> Names = expandNames(
      "global device host shared constant managed grid_constant launch_bounds "
      "{,local_}maxnreg nv_{inline_hint,pure,weak} {device,cudart}_builtin "
      "aligned align{as,_value} _Alignas cleanup const{,init} {,maybe_}unused "
      "used retain visibility externally_visible deprecated annotate abi_tag "
      "{always_,no,gnu_}inline no{clone,ipa,_icf,debug,throw,nnull,string} "
      "no_{instrument_function,sanitize,sanitize_address} flatten artificial "
      "cold hot leaf access simd designated_init warn_if_not_aligned "
      "uninitialized");
  return Names.contains(plainName(Name));
}

Diagnostic refusalOf(StringRef Name, Location Where) {
  Name = plainName(Name);
  if (Name == "cluster_dims")
    return {std::move(Where), Problem::Cluster, "the kernel runs in clusters",
            "split it yourself, between its cluster phases"};
  return {std::move(Where), Problem::Attribute,
          "ksplit does not know what the attribute '" + Name.str() +
              "' means for a stage",
          "do without it, or split the kernel yourself"};
}

StringRef nameIn(StringRef Message) {
  return Message.consume_front(MessageStart) ? Message.split('\'').first : "";
}

class Promoter : public DiagnosticConsumer {
public:
  explicit Promoter(DiagnosticConsumer &Downstream) : Downstream(Downstream) {}

  void HandleDiagnostic(DiagnosticsEngine::Level Level,
                        const clang::Diagnostic &Info) override {
    if (llvm::is_contained(UnknownAttributeWarnings, Info.getID())) {
      SmallString<128> Message;
      Info.FormatDiagnostic(Message);
      if (!isHarmless(nameIn(Message)))
        Level = DiagnosticsEngine::Error;
    }
    Downstream.HandleDiagnostic(Level, Info);
  }

private:
  DiagnosticConsumer &Downstream;
};

/// Keeps the warnings on as remarks, which -w lets through, whatever a
/// `#pragma GCC diagnostic` says.
class Enabler : public PPCallbacks {
public:
  explicit Enabler(DiagnosticsEngine &Engine) : Engine(Engine) { enable({}); }

  void PragmaDiagnostic(SourceLocation At, StringRef, diag::Severity,
                        StringRef) override {
    enable(At);
  }

private:
  void enable(SourceLocation From) {
    for (diag::kind Warning : UnknownAttributeWarnings)
      Engine.setSeverity(Warning, diag::Severity::Remark, From);
  }

  DiagnosticsEngine &Engine;
};

std::optional<Diagnostic> findUnknownOn(const Decl *Declared) {
  // Stages name the same global, however it is placed and linked.
  const auto *Variable = dyn_cast<VarDecl>(Declared);
  bool IsGlobal = Variable && Variable->isFileVarDecl();
  for (const Attr *Attribute : Declared->getMostRecentDecl()->attrs())
    if (!Attribute->isImplicit() && !isHarmless(Attribute->getSpelling()) &&
        !(IsGlobal && isa<WeakAttr, SectionAttr>(Attribute)))
      return refusalOf(Attribute->getSpelling(),
                       locate(Declared->getASTContext().getSourceManager(),
                              Attribute->getLocation()));
  return std::nullopt;
}

} // namespace

void reportUnknownAttributes(Preprocessor &Macros) {
  DiagnosticsEngine &Engine = Macros.getDiagnostics();
  Engine.setClient(new Promoter(*Engine.getClient()));
  Macros.addPPCallbacks(std::make_unique<Enabler>(Engine));
}

std::optional<Diagnostic> asUnknownAttribute(const ParseError &Error,
                                             const SourceManager &Sources) {
  StringRef Name = nameIn(Error.Message);
  if (Name.empty())
    return std::nullopt;
  return refusalOf(Name, locate(Sources, Error.At));
}

std::optional<Diagnostic> findUnknownAttribute(const FunctionDecl *Function) {
  std::optional<Diagnostic> Cause;
  auto IsUnknown = [&](const Decl *Declared) {
    if (!Cause && (isa<VarDecl>(Declared) || Declared == Function))
      Cause = findUnknownOn(Declared);
    return Cause.has_value();
  };
  if (Function->hasAttr<CUDAGlobalAttr>())
    IsUnknown(Function);
  llvm::for_each(Function->parameters(), IsUnknown);
  anyBelow(Function->getBody(), [&](const Stmt *Node) {
    const auto *Name = dyn_cast<DeclRefExpr>(Node);
    const auto *List = dyn_cast<DeclStmt>(Node);
    return (Name && isa<VarDecl>(Name->getDecl()) &&
            IsUnknown(Name->getDecl())) ||
           (List && llvm::any_of(List->decls(), IsUnknown));
  });
  return Cause;
}

} // namespace ksplit::frontend
