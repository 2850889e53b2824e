#include "plan/StatementNames.h"

namespace ksplit::plan {
using namespace model;

namespace {

class Namer {
public:
  std::map<StatementId, std::string> Names;

  explicit Namer(analysis::Facts &Analysis) : Analysis(Analysis) {}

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
      for (CallId Id : Analysis.effectsOf(Next).Calls) {
        const Call &Site = Analysis.kernel().Calls[Id];
        if (Site.IsConditional)
          visit(Site.Body, Prefix, FirstLine);
        else if (!Site.Obstacle)
          visit(Site.Body, NameOf(Next) + "/" + Site.Callee,
                Site.Body.Where.Line);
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
  analysis::Facts &Analysis;
  std::map<std::string, unsigned> Uses;
};

} // namespace

std::map<StatementId, std::string> nameStatements(analysis::Facts &Analysis) {
  const Kernel &Kernel = Analysis.kernel();
  Namer All(Analysis);
  All.visit(Kernel.Body, Kernel.Name, Kernel.Body.Where.Line);
  return std::move(All.Names);
}

} // namespace ksplit::plan
