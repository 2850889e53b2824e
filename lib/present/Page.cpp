#include "present/Page.h"
#include "present/Listing.h"
#include "present/Report.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace ksplit::present {
namespace {
using llvm::formatv;
using search::Decision;

std::string escaped(llvm::StringRef Text) {
  std::string Result;
  llvm::raw_string_ostream Out(Result);
  llvm::printHTMLEscaped(
      llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text), Out);
  return Result;
}

double gainOf(const Decision &Verdict) {
  if (!Verdict.Splits)
    return 0;
  return Verdict.Asked.Followed && Verdict.Asked.Followed->Measured
             ? Verdict.Asked.Followed->Measured->OriginalMilliseconds /
                   Verdict.Asked.Followed->Measured->Milliseconds
         : Verdict.Best->isPredictable() ? Verdict.predictedGain()
                                         : 1;
}

void printRanking(llvm::raw_ostream &Out,
                  llvm::ArrayRef<const Decision *> Ranked) {
  Out << "<table "
         "class=ranking><tr><th>Kernel<th>Where<th>Registers<th>Occupancy<th>"
         "Plan\n";
  for (auto [Index, Verdict] : llvm::enumerate(Ranked))
    Out << formatv(
        "<tr><td><a href=#kernel-{0}>{1}</a><td>{2}<td>{3}<td>{4:F0}%<td>{5}\n",
        Index + 1, escaped(Verdict->kernel().DisplayName),
        escaped(describe(Verdict->kernel().Where)),
        Verdict->Kernel->Compiled.Registers,
        100 * Verdict->model().occupancy(Verdict->Kernel->Compiled).Fraction,
        escaped(verdict(*Verdict)));
  Out << "</table>\n";
}

void printCuts(llvm::raw_ostream &Out, const Decision &Verdict,
               llvm::ArrayRef<size_t> Stages) {
  for (size_t Number : Stages)
    Out << formatv("<tr class=cut><td colspan=3>{2}stage {0}, {1} registers\n",
                   Number, Verdict.Best->Stages[Number - 1].Compiled.Registers,
                   Verdict.Splits ? "cut: " : "cut, not taken: ");
}

void printListing(llvm::raw_ostream &Out, const Decision &Verdict,
                  const Listing &Source) {
  Out << formatv("<h3>{0} <small>{1}</small></h3>\n<table "
                 "class=source><tr><th>Live registers<th>Line<th>\n",
                 escaped(Source.Function), escaped(displayPath(Source.File)));
  for (const ListedLine &Line : Source.Lines) {
    printCuts(Out, Verdict, Line.StagesBefore);
    Out << "<tr><td>";
    if (Line.LiveRegisters)
      Out << formatv("<span class=live style=width:{0}px></span>{1}",
                     std::min(Line.LiveRegisters, toolchain::MostRegisters),
                     Line.LiveRegisters);
    Out << "<td>" << Line.Number << "<td>" << escaped(Line.Text) << "</td>\n";
    printCuts(Out, Verdict, Line.StagesAfter);
  }
  Out << "</table>\n";
}

void printPatch(llvm::raw_ostream &Out, llvm::StringRef Patch) {
  Out << "<details><summary>The diff</summary><pre>";
  for (llvm::StringRef Line : llvm::split(Patch.rtrim('\n'), '\n'))
    Out << formatv("<{0}>{1}</{0}>\n",
                   Line.starts_with("+")   ? "ins"
                   : Line.starts_with("-") ? "del"
                                           : "span",
                   escaped(Line.rtrim('\r')));
  Out << "</pre></details>\n";
}

} // namespace

llvm::Expected<std::string> renderPage(const search::Decisions &Outcome,
                                       PatchOf Patch) {
  auto Style = readFile(installedPath("share/ksplit/page.css"));
  if (!Style)
    return Style;
  std::vector<const Decision *> Ranked;
  llvm::append_range(Ranked, llvm::make_pointer_range(Outcome.Kernels));
  std::ranges::sort(Ranked, {}, [](const Decision *Verdict) {
    return std::tuple(-gainOf(*Verdict), ~Verdict->Kernel->Compiled.Registers,
                      Verdict->kernel().Where, Verdict->kernel().MangledName);
  });

  std::string Page = "<!doctype html>\n<html lang=en><meta charset=utf-8><meta "
                     "name=viewport content=width=device-width>\n"
                     "<title>ksplit report</title>\n<style>\n" +
                     *Style + "</style>\n<h1>ksplit report</h1>\n";
  llvm::raw_string_ostream Out(Page);
  printRanking(Out, Ranked);
  for (const std::string &Line : describeOthers(Outcome))
    Out << "<p>" << escaped(Line) << "</p>\n";
  for (auto [Index, Verdict] : llvm::enumerate(Ranked)) {
    std::string Figures;
    llvm::raw_string_ostream FiguresOut(Figures);
    printKernel(FiguresOut, *Verdict);
    Out << formatv("<section id=kernel-{0}><h2>{1}</h2>\n<pre>{2}</pre>\n",
                   Index + 1, escaped(Verdict->kernel().DisplayName),
                   escaped(Figures));
    for (const Listing &Source : listingsOf(*Verdict))
      printListing(Out, *Verdict, Source);
    if (Verdict->Splits) {
      auto Text = Patch(*Verdict);
      if (!Text)
        return Text;
      printPatch(Out, *Text);
    }
    Out << "</section>\n";
  }
  return Page;
}

} // namespace ksplit::present
