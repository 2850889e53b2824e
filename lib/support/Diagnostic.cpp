#include "support/Diagnostic.h"
#include "support/Files.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

namespace ksplit {
namespace {

class DiagnosticError : public llvm::ErrorInfo<DiagnosticError> {
public:
  static char ID;
  Diagnostic Cause;

  explicit DiagnosticError(Diagnostic Cause) : Cause(std::move(Cause)) {}
  void log(llvm::raw_ostream &Out) const override { Out << Cause.Message; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }
};
char DiagnosticError::ID;

llvm::raw_ostream &startLine(llvm::raw_ostream &Out, Severity Level,
                             const Location &Where) {
  std::string Prefix = Where.File.empty() ? "ksplit" : describe(Where);
  if (Where.Column)
    Prefix += ":" + std::to_string(Where.Column);
  if (Level == Severity::Error)
    return llvm::WithColor::error(Out, Prefix, !mayUseColour());
  if (Level == Severity::Warning)
    return llvm::WithColor::warning(Out, Prefix, !mayUseColour());
  return llvm::WithColor::note(Out, Prefix, !mayUseColour());
}

} // namespace

llvm::StringRef nameOf(Problem Kind) {
  static constexpr const char *Names[] = {
#define DIAGNOSTIC(Enumerator, Name) Name,
#include "support/Diagnostics.def"
#undef DIAGNOSTIC
  };
  return Names[static_cast<size_t>(Kind)];
}

llvm::Error fail(Diagnostic Cause) {
  return llvm::make_error<DiagnosticError>(std::move(Cause));
}

llvm::Error fail(Problem Kind, const llvm::Twine &Message,
                 const llvm::Twine &Remedy) {
  return fail({{}, Kind, Message.str(), Remedy.str()});
}

Diagnostic toDiagnostic(llvm::Error Failure) {
  Diagnostic Result;
  llvm::handleAllErrors(
      std::move(Failure),
      [&](const DiagnosticError &Known) { Result = Known.Cause; },
      [&](const llvm::ErrorInfoBase &Other) {
        Result = {{}, Problem::File, Other.message(), ""};
      });
  return Result;
}

bool mayUseColour() {
  return llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty();
}

void print(llvm::raw_ostream &Out, Severity Level, const Diagnostic &Message) {
  auto [Headline, Details] = llvm::StringRef(Message.Message).split('\n');
  startLine(Out, Level, Message.Where)
      << Headline << " [ksplit-" << nameOf(Message.Kind) << "]\n";
  if (!Details.empty())
    Out << Details.rtrim() << "\n";
  if (!Message.Remedy.empty())
    startLine(Out, Severity::Note, Message.Where) << Message.Remedy << "\n";
}

std::string describe(const Location &Where) {
  std::string Text = displayPath(Where.File);
  if (Where.Line)
    Text += ":" + std::to_string(Where.Line);
  return Text;
}

} // namespace ksplit
