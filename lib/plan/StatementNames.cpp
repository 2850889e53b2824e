#include "plan/StatementNames.h"

namespace ksplit::plan {
using namespace model;

namespace {

class Namer {
public:
  std::map<StatementId, std::string> Names;

  explicit Namer(analysis::Facts &Known) : Known(Known) {}

  /// \p Prefix names the function, whose body starts on \p FirstLine.
  void visit(const Statement &Next, const std::string &Prefix,
             unsigned FirstLine) {
    auto NameOf = [&](const Statement &Of) {
      return Prefix + "+" +
             std::to_string(Of.IsParameter
                                ? 0
                                : Of.Where.Line -
                                      std::min(FirstLine, Of.Where.Line));
    };
    if (Next.Kind == Shape::Code)
      for (CallId Id : Known.effectsOf(Next).Calls) {
        const Call &Made = Known.kernel().Calls[Id];
        if (Made.IsConditional)
          visit(Made.Body, Prefix, FirstLine);
        else if (!Made.Obstacle)
          visit(Made.Body, NameOf(Next) + "/" + Made.Callee,
                Made.Body.Where.Line);
      }
    for (const Statement &Child : Next.Children) {
      if (Next.Kind == Shape::Block) {
        std::string Name = NameOf(Child);
        unsigned Count = ++Uses[Name];
        Names[Child.Id] =
            Count == 1 ? Name : Name + "#" + std::to_string(Count);
      }
      visit(Child, Prefix, FirstLine);
    }
  }

private:
  analysis::Facts &Known;
  std::map<std::string, unsigned> Uses;
};

} // namespace

std::map<StatementId, std::string> nameStatements(analysis::Facts &Known) {
  const Kernel &Kernel = Known.kernel();
  Namer All(Known);
  All.visit(Kernel.Body, Kernel.Name, Kernel.Body.Where.Line);
  return std::move(All.Names);
}

} // namespace ksplit::plan
