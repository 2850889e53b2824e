#include "present/Review.h"
#include "present/Listing.h"
#include "present/Report.h"
#include "present/Terminal.h"
#include "search/Revision.h"
#include "search/Selection.h"
#include "search/Thresholds.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"

namespace ksplit::present {
namespace {
using llvm::formatv;
using search::Decision;

constexpr const char *Help = R"(y        split this kernel
n        leave this kernel alone
a        split this kernel and the later ones in its file
d        leave this kernel and the later ones in its file alone
q        quit, and write what was accepted
k        go back to the previous kernel
c        take the next candidate
+ LINE   add a cut before LINE, or FILE:LINE
- N      drop cut N
m N LINE move cut N
l        list the source, with its lines and live registers
p        print the figures and the diff again
?        print this help
Ctrl-C writes nothing.
)";

void printSource(llvm::raw_ostream &Out, const Decision &Verdict) {
  for (const Listing &Source : listingsOf(Verdict)) {
    Out << Source.Function << ", " << displayPath(Source.File)
        << "\n live  line\n";
    for (const ListedLine &Line : Source.Lines) {
      for (size_t Stage : Line.StagesBefore)
        Out << "----------- stage " << Stage << "\n";
      Out << formatv("{0,5}{1,6}  {2}\n",
                     Line.LiveRegisters ? std::to_string(Line.LiveRegisters)
                                        : "",
                     Line.Number, Line.Text);
      for (size_t Stage : Line.StagesAfter)
        Out << "----------- stage " << Stage << "\n";
    }
  }
}

class Review {
public:
  Review(search::Decisions &Outcome, const search::Wishes &Asked, PatchOf Patch)
      : Asked(Asked), Patch(Patch) {
    for (Decision &Outcome : Outcome.Kernels)
      if (Outcome.Best)
        Items.push_back(
            {&Outcome, Outcome.Splits ? "" : Outcome.Reason,
             Outcome.Splits && search::wasSplitBefore(*Outcome.Kernel->In,
                                                      Outcome.kernel())});
  }

  llvm::Expected<Reviewed> run(const std::string &PlanFile) {
    while (Current < Items.size()) {
      if (std::exchange(Shown, Current) != Current)
        if (llvm::Error Failure = show())
          return Failure;
      std::optional<std::string> Answer = ask(
          formatv("({0}/{1}) Split {2} [y,n,a,d,q,k,c,+,-,m,l,p,?]? ",
                  Current + 1, Items.size(), kernel().kernel().DisplayName));
      if (!Answer)
        return Reviewed();
      if (llvm::Error Failure = obey(*Answer))
        print(llvm::errs(), Severity::Error, toDiagnostic(std::move(Failure)));
    }
    Reviewed Result{true};
    for (const Item &Entry : Items) {
      Entry.Verdict->Splits = Entry.IsAccepted;
      Entry.Verdict->Reason =
          Entry.IsAnswered ? "you declined its split" : "it was not reviewed";
      // Only the command line's limits decide the plan of a rescued kernel.
      if (Entry.IsAnswered && Entry.Verdict->Asked.Purposes.empty())
        Result.ToStore.push_back(Entry.Verdict);
    }
    while (!Result.ToStore.empty()) {
      std::optional<std::string> Answer =
          ask("Save these choices to " + displayPath(PlanFile) + " [y,n]? ");
      if (!Answer)
        return Reviewed();
      if (*Answer == "y")
        break;
      if (*Answer == "n")
        Result.ToStore.clear();
    }
    return Result;
  }

private:
  struct Item {
    Decision *Verdict;
    /// Why the planner would not split it.
    std::string Doubt;
    /// A split that is in the files stays unless it is declined.
    bool IsAccepted;
    bool IsAnswered = false;
  };
  static constexpr size_t Nothing = ~size_t{0};

  Decision &kernel() { return *Items[Current].Verdict; }

  void propose(Decision &Verdict) const {
    Verdict.Splits = true;
    search::setThresholds(Verdict, Asked.Force);
  }

  llvm::Error show() {
    Decision &Verdict = kernel();
    propose(Verdict);
    auto Diff = Patch(Verdict);
    if (!Diff)
      return Diff.takeError();
    page(coloured(*Diff));
    llvm::outs() << "\n";
    printKernel(llvm::outs(), Verdict);
    for (auto [Index, Where] : llvm::enumerate(search::placesOfCuts(Verdict)))
      llvm::outs() << formatv("    cut {0,-4} {1}\n", Index + 1, Where);
    if (!Items[Current].Doubt.empty())
      llvm::outs() << "  By itself ksplit would leave it alone: "
                   << Items[Current].Doubt << "\n";
    return llvm::Error::success();
  }

  void answer(bool Accepts, bool ForFile) {
    std::string File = kernel().kernel().Where.File;
    for (size_t Index = Current; Index < (ForFile ? Items.size() : Current + 1);
         ++Index)
      if (Item &Entry = Items[Index];
          Entry.Verdict->kernel().Where.File == File) {
        Entry.IsAnswered = true;
        // Unseen, only what the planner would take is taken.
        Entry.IsAccepted = Accepts && (Index == Current || Entry.Doubt.empty());
      }
    ++Current;
    while (Current < Items.size() && Items[Current].IsAnswered)
      ++Current;
  }

  llvm::Expected<Location> readPlace(llvm::StringRef Word) {
    size_t Colon = Word.rfind(':');
    Location Where{Colon == llvm::StringRef::npos
                       ? kernel().kernel().Where.File
                       : canonicalPath(Word.take_front(Colon)),
                   0, 1};
    if (Word.substr(Colon + 1).getAsInteger(10, Where.Line))
      return fail(Problem::Usage, "name the cut's LINE or FILE:LINE",
                  "l lists the lines");
    return Where;
  }

  llvm::Error changeCuts(char Key, llvm::StringRef Rest) {
    search::CutChange Change;
    if (Key != '+') {
      size_t Number = 0;
      if (Rest.consumeInteger(10, Number) || Number == 0 ||
          Number > search::placesOfCuts(kernel()).size())
        return fail(Problem::Usage,
                    "name a cut by its number in the list above");
      Change.Dropped = Number - 1;
    }
    if (Key != '-')
      if (llvm::Error Failure = readPlace(Rest.trim()).moveInto(Change.Added))
        return Failure;
    return search::changeCuts(kernel(), Change);
  }

  llvm::Error obey(llvm::StringRef Line) {
    char Key = Line.empty() ? '?' : Line.front();
    if (Key == '+' || Key == '-' || Key == 'm' || Line == "c") {
      if (llvm::Error Failure = Key == 'c'
                                    ? search::takeNextCandidate(kernel())
                                    : changeCuts(Key, Line.drop_front().trim()))
        return Failure;
      Items[Current].IsAnswered = Items[Current].IsAccepted = false;
      Shown = Nothing;
    } else if (Line == "y" || Line == "n" || Line == "a" || Line == "d") {
      answer(Key == 'y' || Key == 'a', Key == 'a' || Key == 'd');
    } else if (Line == "q") {
      Current = Items.size();
    } else if (Line == "k") {
      if (Current == 0)
        return fail(Problem::Usage, "this is the first kernel");
      --Current;
    } else if (Line == "l") {
      std::string Text;
      llvm::raw_string_ostream Out(Text);
      printSource(Out, kernel());
      page(Text);
    } else if (Line == "p") {
      Shown = Nothing;
    } else {
      llvm::outs() << Help;
    }
    return llvm::Error::success();
  }

  const search::Wishes &Asked;
  PatchOf Patch;
  std::vector<Item> Items;
  size_t Current = 0;
  size_t Shown = Nothing;
};

} // namespace

llvm::Error checkTerminal() {
  if (llvm::sys::Process::StandardInIsUserInput() &&
      llvm::sys::Process::StandardOutIsDisplayed())
    return llvm::Error::success();
  return fail(Problem::Usage, "--interactive needs a terminal",
              "use --diff to see the changes, and --in-place with --kernel to "
              "take some");
}

llvm::Expected<Reviewed> review(search::Decisions &Outcome,
                                const search::Wishes &Asked, PatchOf Patch,
                                const std::string &PlanFile) {
  return Review(Outcome, Asked, Patch).run(PlanFile);
}

} // namespace ksplit::present
