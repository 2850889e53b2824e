#include "frontend/lower/statements/Assembly.h"
#include "frontend/lower/NameTable.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/Regex.h"

namespace ksplit::frontend {
using namespace model;
using llvm::ArrayRef;
using llvm::StringRef;

namespace {
using enum MemoryUse;

/// `opcode.modifier` is a row for that opcode with that modifier at any place.
/// It comes before the opcode's own.
const NameTable<Intrinsic> &opcodes() {
  static const NameTable<Intrinsic> Table = {
      {{Cluster, None},
       "{barrier,fence}.cluster mapa getctarank cp.multicast::cluster"},
      {{GridWide, None}, "griddepcontrol"},
      {{Asynchronous, UpdatesAny},
       "cp mbarrier wgmma {st,red}.async fence.{proxy,mbarrier_init}"},
      {{Asynchronous | Barrier | PartialBarrier, UpdatesAny},
       "{bar,barrier}.arrive"},
      {{WarpCollective, None},
       "bar.warp shfl vote match redux mma movmatrix elect"},
      {{WarpCollective, UpdatesAny}, "ldmatrix stmatrix wmma"},
      {{Barrier, None}, "bar barrier"},
      {{Fence, None}, "membar fence"},
      {{Atomic, UpdatesAny}, "atom red"},
      {{Volatile, LoadsAny}, "ld.{volatile,acquire,relaxed,mmio,cv}"},
      {{Volatile, UpdatesAny}, "st.{volatile,release,relaxed,mmio}"},
      {{0, LoadsAny}, "ld.{nc,const} ldu"},
      {{Uncached, LoadsAny}, "ld"},
      {{0, UpdatesAny}, "st"},
      {{0, LoadsHidden}, "tex tld4"},
      {{Uncached, LoadsHidden}, "suld"},
      {{0, UpdatesHidden}, "sust"},
      {{Transient, None}, "activemask"},
      {{Output, None}, "trap brkpt nanosleep prefetch{,u} pmevent"},
      {{0, None},
       "{add,sub,mad}{,c} mul {mul,mad}24 fma div rem abs neg min max and or "
       "xor not cnot lop3 shl shr shf mov cvt cvta set setp selp slct prmt "
       "popc clz brev bfe bfi bfind bmsk fns sad dp4a dp2a rcp sqrt rsqrt sin "
       "cos lg2 ex2 tanh testp copysign isspacep szext createpolicy "
       "v{add,sub,absdiff,min,max,set}{,2,4} vavrg{2,4} v{shl,shr,mad}"},
  };
  return Table;
}

/// ptxas checks that they fit the opcode.
bool isKnownModifier(StringRef Name) {
  static const llvm::StringSet<> Names = expandNames(
      // Types
      "{b,u,s}{8,16,32,64} b{1,128} {u,s}{2,4,16x2} f{32,64,32x2} {,b}f16{,x2} "
      "tf32 {e4m3,e5m2,e2m1,e2m3,e3m2,ue8m0}{,x2} pred v{2,4,8} x{1,2,4} "
      // Arithmetic
      "r{n,z,m,p}{,i} rna {,no}ftz sat satfinite relu approx full lo hi wide "
      "cc "
      "NaN xorsign abs oob pack l r clamp wrap shiftamt f4e b4e rc{8,16} "
      "ec{l,r} po shr{7,15} {eq,ne,lt,le,gt,ge}{,u} ls hs num nan finite "
      "infinite number notanumber normal subnormal "
      "and or xor add inc dec min max cas exch popc "
      // Memory
      "global shared{,::cta,::cluster} local const to ca cg cs lu cv wb wt nc "
      "L1 L2 L{1,2}::evict_{normal,first,last,unchanged} L1::no_allocate "
      "L2::{64B,128B,256B,cache_hint} fractional range weak volatile relaxed "
      "acquire release acq_rel sc mmio cta cluster gpu gl sys "
      // Warps and barriers
      "sync aligned arrive red warp up down bfly idx all any uni ballot wait "
      "launch_dependents row col trans load store mma a b c d sp "
      "sp::ordered_metadata "
      // Asynchronous work
      "async bulk tensor tile im2col reduce prefetch read "
      "{commit,wait,bulk}_group "
      "wait_all mbarrier{,::complete_tx::bytes,_init} noinc init inval "
      "arrive_drop noComplete {expect,complete}_tx {test,try}_wait parity "
      "pending_count multicast::cluster proxy alias fence mma_async "
      // Textures and surfaces
      "{1,2,3,4,5}d a{1,2}d {,a}2dms {,a}cube base level grad g p trap zero");
  static const llvm::Regex MatrixShape("^m[0-9]+n[0-9]+(k[0-9]+)?$");
  return Names.contains(Name) || MatrixShape.match(Name);
}

const NameTable<Traits> &specialRegisters() {
  static const NameTable<Traits> Table = {
      {Cluster,
       "%{,n}clusterid %cluster_{,n}cta{id,rank} %is_explicit_cluster"},
      {GridWide, "%envreg{,1,2}{0,1,2,3,4,5,6,7,8,9} %envreg3{0,1}"},
      {Transient,
       "%clock{,_hi,64} %smid %warpid %gridid %globaltimer{,_lo,_hi} "
       "%pm{0,1,2,3,4,5,6,7}{,_64} %{dynamic,total,aggr}_smem_size"},
      {ReadsBlockIndex, "%{,n}ctaid"},
      {ReadsThreadIndex, "%{,n}tid %laneid %lanemask_{eq,le,lt,ge,gt}"},
      {0, "%nsmid %nwarpid WARP_SZ _"},
  };
  return Table;
}

bool isWordLetter(char Letter) {
  return llvm::isAlnum(Letter) || StringRef("_$%.:").contains(Letter);
}

/// Words, strings and single marks, with no comments.
std::vector<StringRef> tokenize(StringRef Text) {
  std::vector<StringRef> Tokens;
  while (!(Text = Text.ltrim()).empty()) {
    if (Text.starts_with("//") || Text.starts_with("/*")) {
      Text = Text.drop_front(2).split(Text[1] == '/' ? "\n" : "*/").second;
      continue;
    }
    // The compiler turns %% into %.
    Text = Text.drop_front(Text.starts_with("%%"));
    size_t Length = Text[0] == '"' ? Text.find('"', 1) + 1
                                   : Text.take_while(isWordLetter).size();
    Tokens.push_back(Text.take_front(std::max<size_t>(Length, 1)));
    Text = Text.drop_front(Tokens.back().size());
  }
  return Tokens;
}

std::optional<unsigned> operandNumber(StringRef Word) {
  unsigned Number = 0;
  if (!Word.consume_front("%") ||
      Word.split('.').first.getAsInteger(10, Number))
    return std::nullopt;
  return Number;
}

class InstructionReader {
public:
  Assembly read(ArrayRef<StringRef> Tokens) {
    while (!Tokens.empty()) {
      if (Tokens[0] == "{") {
        Scopes.emplace_back();
      } else if (Tokens[0] == "}" && !Scopes.empty()) {
        Scopes.pop_back();
      } else if (Tokens[0] != ";") {
        ArrayRef<StringRef> Statement =
            Tokens.take_until([](StringRef Lexeme) { return Lexeme == ";"; });
        readStatement(Statement);
        Tokens = Tokens.drop_front(Statement.size() - 1);
      }
      Tokens.consume_front();
    }
    // A later statement would see its registers.
    if (!Scopes.empty())
      giveUp("{");
    return std::move(Result);
  }

private:
  void giveUp(StringRef Word) {
    if (Result.Unknown.empty())
      Result.Unknown = Word;
  }

  void readStatement(ArrayRef<StringRef> Tokens) {
    if (Tokens[0] == ".pragma" && Tokens.size() == 2 &&
        (Tokens[1] == "\"nounroll\"" ||
         Tokens[1] == "\"enable_smem_spilling\""))
      return;
    if (Tokens[0] == ".reg" || Tokens[0].starts_with(".reg."))
      return declare(Tokens);
    if (Tokens[0] == "@" && Tokens.size() > 2) {
      Result.HasPredicate = true;
      Tokens = Tokens.drop_front(Tokens[1] == "!" ? 2 : 1);
      readValue(Tokens.consume_front());
    }
    if (Tokens.empty())
      return giveUp("@");
    std::string Mnemonic = Tokens.consume_front().str();
    while (!Tokens.empty() && Tokens[0].starts_with("."))
      Mnemonic += Tokens.consume_front();
    readInstruction(Mnemonic, Tokens);
  }

  void declare(ArrayRef<StringRef> Tokens) {
    // Outside braces it is state that other statements share.
    if (Scopes.empty())
      return giveUp(".reg");
    constexpr unsigned MostInSeries = 1024;
    for (auto [Index, Name] : llvm::enumerate(Tokens)) {
      unsigned Count = 0;
      if (Index + 2 < Tokens.size() && Tokens[Index + 1] == "<" &&
          !Tokens[Index + 2].getAsInteger(10, Count))
        for (unsigned Number : llvm::seq(std::min(Count, MostInSeries)))
          Scopes.back().insert(Name.str() + std::to_string(Number));
      else
        Scopes.back().insert(Name);
    }
  }

  void readInstruction(StringRef Mnemonic, ArrayRef<StringRef> Operands) {
    llvm::SmallVector<StringRef> Modifiers;
    Mnemonic.split(Modifiers, '.');
    StringRef Opcode = Modifiers.front();
    Modifiers.erase(Modifiers.begin());
    std::optional<Intrinsic> Meaning;
    for (StringRef Modifier : Modifiers)
      if (std::optional<Intrinsic> Special =
              opcodes().find((Opcode + "." + Modifier).str());
          Special && (!Meaning || (Special->Does & (Cluster | Asynchronous))))
        Meaning = Special;
    if (!Meaning)
      Meaning = opcodes().find(Opcode);
    if (!Meaning || !llvm::all_of(Modifiers, isKnownModifier))
      return giveUp(Mnemonic);
    auto Has = [&](StringRef Word) {
      return llvm::is_contained(Modifiers, Word);
    };

    ++Result.Instructions;
    Result.Does |= Meaning->Does;
    if (Has("approx") || Has("full"))
      Result.Does |= Approximate;
    // After the barrier's number, and a reduction's two ends, comes a count.
    if ((Meaning->Does & Barrier) != 0 &&
        llvm::count(Operands, ",") > (Has("red") ? 2 : 0))
      Result.Does |= PartialBarrier;
    if (Meaning->Memory != None && Result.Memory != Meaning->Memory)
      Result.Memory = Result.Memory == None ? Meaning->Memory : UpdatesAny;
    if (Opcode == "addc" || Opcode == "subc" || Opcode == "madc")
      Result.ReadsCarry |= !SetsCarry;
    Result.WritesCarry |= Has("cc");
    SetsCarry |= Has("cc") && !Result.HasPredicate;
    Result.ReadsCarry |= Has("cc") && !SetsCarry;

    readOperands(Operands, llvm::count(Operands, "[") == 1 && !Has("global") &&
                               (Has("shared") || Has("shared::cta") ||
                                Has("shared::cluster")));
  }

  void readOperands(ArrayRef<StringRef> Tokens, bool IsShared) {
    for (auto [Index, Token] : llvm::enumerate(Tokens)) {
      bool StartsAddress = Index > 0 && Tokens[Index - 1] == "[";
      if (StartsAddress)
        Result.Addresses.push_back({operandNumber(Token), IsShared});
      if (isWordLetter(Token[0]) && !(StartsAddress && operandNumber(Token)))
        readValue(Token);
    }
  }

  void readValue(StringRef Word) {
    StringRef Name = Word.split('.').first;
    if (std::optional<unsigned> Number = operandNumber(Word))
      Result.Values.insert(*Number);
    else if (std::optional<Traits> Flags = specialRegisters().find(Name))
      Result.Does |= *Flags;
    else if (Name == "%reserved_smem_offset_1")
      Result.UsesReservedMemory = true;
    // Any other name is a variable's, which the model would miss.
    else if (!llvm::isDigit(Word[0]) &&
             llvm::none_of(Scopes, [&](const llvm::StringSet<> &Scope) {
               return Scope.contains(Name);
             }))
      giveUp(Word);
  }

  Assembly Result;
  /// The registers that each open brace has declared.
  std::vector<llvm::StringSet<>> Scopes;
  /// For certain, so far.
  bool SetsCarry = false;
};

} // namespace

Assembly readAssembly(StringRef Ptx) {
  return InstructionReader().read(tokenize(Ptx));
}

} // namespace ksplit::frontend
