#include "plan/MinimumCut.h"
#include <algorithm>

namespace ksplit::plan {

MinimumCut::Vertex MinimumCut::addVertex() {
  Outgoing.emplace_back();
  return Outgoing.size() - 1;
}

void MinimumCut::addEdge(Vertex From, Vertex To, int64_t Capacity) {
  Outgoing[From].push_back(Edges.size());
  Edges.push_back({To, Capacity});
  Outgoing[To].push_back(Edges.size());
  Edges.push_back({From, 0});
}

bool MinimumCut::assignLevels() {
  Levels.assign(Outgoing.size(), -1);
  Levels[Source] = 0;
  std::vector<Vertex> Queue = {Source};
  for (size_t Next = 0; Next < Queue.size(); ++Next)
    for (unsigned Id : Outgoing[Queue[Next]])
      if (Edges[Id].Left > 0 && Levels[Edges[Id].To] < 0) {
        Levels[Edges[Id].To] = Levels[Queue[Next]] + 1;
        Queue.push_back(Edges[Id].To);
      }
  return Levels[Sink] >= 0;
}

int64_t MinimumCut::push(Vertex From, int64_t Most) {
  if (From == Sink)
    return Most;
  for (unsigned &Index = Tried[From]; Index < Outgoing[From].size(); ++Index) {
    unsigned Id = Outgoing[From][Index];
    if (Edges[Id].Left == 0 || Levels[Edges[Id].To] != Levels[From] + 1)
      continue;
    if (int64_t Sent = push(Edges[Id].To, std::min(Most, Edges[Id].Left))) {
      Edges[Id].Left -= Sent;
      Edges[Id ^ 1].Left += Sent;
      return Sent;
    }
  }
  return 0;
}

int64_t MinimumCut::solve() {
  int64_t Total = 0;
  while (assignLevels()) {
    Tried.assign(Outgoing.size(), 0);
    while (int64_t Sent = push(Source, Unbreakable)) {
      Total += Sent;
      if (Total >= Unbreakable / 2)
        return Unbreakable;
    }
  }
  return Total;
}

} // namespace ksplit::plan
