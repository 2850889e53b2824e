// The plans that are worth compiling, found with guessed register counts.
#ifndef KSPLIT_SEARCH_PROPOSE_CANDIDATES_H
#define KSPLIT_SEARCH_PROPOSE_CANDIDATES_H

#include "search/Candidate.h"

namespace ksplit::search {

struct SearchSpace {
  const Subject &Kernel;
  plan::Limits Limits;
  /// Also finds more cuts where no more gain is predicted.
  bool IsThorough = false;
  /// Of the variant whose cuts are sought.
  plan::Assumptions Assumes;

  plan::Plan planOf(plan::Variant Only) const {
    Only.Assumes = Assumes;
    return {.Variants = {std::move(Only)}, .Limits = Limits};
  }
};

/// Its cuts regroup their threads where they call for that, and the code allows
/// it. \p IsAsked if the user chose them.
llvm::Expected<Candidate> makeRegrouped(const SearchSpace &In,
                                        const plan::Variant &Planned,
                                        bool IsAsked);

struct Shortlist {
  std::vector<Candidate> Candidates;
  /// Why the most promising cut that was refused cannot be made.
  std::optional<Diagnostic> Refusal;
  /// Why threads cannot regroup at cuts that are possible otherwise.
  std::optional<Diagnostic> Missed;
  /// The plain cuts that set the longest phase apart, however they rank.
  std::optional<Candidate> Phased;
};

/// Each has one variant.
Shortlist findCuts(const SearchSpace &In);

/// Those that gain with some data and lose with other, the likeliest first.
std::vector<Candidate> findLongShots(const SearchSpace &In);

/// Variants with no cut, each of which keeps one loop from being unrolled.
std::vector<plan::Variant> findUnrolled(analysis::Facts &Analysis);
/// Likewise for one heavy call from being inlined.
std::vector<plan::Variant> findInlined(analysis::Facts &Analysis);

/// Ways to share a block's stores among \p Count stages, in several orders.
std::vector<std::vector<plan::Cut>> groupOutputs(const Subject &Kernel,
                                                 const analysis::Node &Block,
                                                 unsigned Count);

} // namespace ksplit::search

#endif
