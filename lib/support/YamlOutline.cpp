#include "support/YamlOutline.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/YAMLParser.h"

namespace ksplit {
namespace {
namespace yaml = llvm::yaml;

class Outliner {
public:
  Outliner(const std::string &File, llvm::StringRef Text)
      : File(File), Rest(Text) {
    Rest.consume_front("\xEF\xBB\xBF");
    Sources.setDiagHandler([](const llvm::SMDiagnostic &, void *) {});
    yaml::Stream Documents(Text, Sources);
    for (yaml::Document &Each : Documents)
      visit(Each.getRoot(), "");
    takeComments(Rest, "");
  }

  YamlOutline Outline;

private:
  void visit(yaml::Node *Value, const std::string &Path) {
    std::string Prefix = Path.empty() ? "" : Path + "/";
    if (auto *Mapping = llvm::dyn_cast_or_null<yaml::MappingNode>(Value)) {
      for (yaml::KeyValueNode &Pair : *Mapping)
        if (auto *Key =
                llvm::dyn_cast_or_null<yaml::ScalarNode>(Pair.getKey())) {
          llvm::SmallString<16> Storage;
          std::string Inner = Prefix + Key->getValue(Storage).str();
          place(*Key, Path);
          visit(Key, Inner);
          visit(Pair.getValue(), Inner);
        }
    } else if (auto *List = llvm::dyn_cast_or_null<yaml::SequenceNode>(Value)) {
      size_t Index = 0;
      for (yaml::Node &Item : *List)
        visit(&Item, Prefix + std::to_string(Index++));
    } else if (Value) {
      place(*Value, Path);
      if (llvm::isa<yaml::ScalarNode>(Value))
        passOver(Value->getSourceRange(), Path);
      else if (llvm::isa<yaml::NullNode>(Value))
        Outline.Missing[locate(*Value)] = Path;
    }
  }

  Location locate(const yaml::Node &At) const {
    llvm::SMLoc Start = At.getSourceRange().Start;
    if (!Sources.FindBufferContainingLoc(Start))
      return {File};
    auto [Line, Column] = Sources.getLineAndColumn(Start);
    return {File, Line, Column};
  }

  void place(const yaml::Node &At, const std::string &Path) {
    Outline.Places.try_emplace(Path, locate(At));
  }

  void passOver(llvm::SMRange Scalar, const std::string &Path) {
    takeComments(Rest.take_front(Scalar.Start.getPointer() - Rest.begin()),
                 Path);
    Rest = Rest.substr(Scalar.End.getPointer() - Rest.begin());
    LastPath = Path;
  }

  /// Between two scalars, a '#' can only start a comment.
  void takeComments(llvm::StringRef Gap, const std::string &NextPath) {
    const std::string *Owner = &LastPath;
    for (llvm::StringRef Line : llvm::split(Gap, '\n')) {
      if (size_t At = Line.find('#'); At != llvm::StringRef::npos)
        Outline.Comments.emplace_back(*Owner, Line.substr(At).rtrim());
      Owner = &NextPath;
    }
  }

  const std::string &File;
  llvm::SourceMgr Sources;
  llvm::StringRef Rest;
  std::string LastPath;
};

} // namespace

YamlOutline outlineYaml(const std::string &File, llvm::StringRef Text) {
  return Outliner(File, Text).Outline;
}

} // namespace ksplit
