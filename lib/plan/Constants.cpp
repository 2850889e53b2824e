#include "plan/Constants.h"
#include "llvm/ADT/StringExtras.h"

namespace ksplit::plan {

static std::optional<int64_t> parseValue(llvm::StringRef Text) {
  int64_t Value = Text == "true";
  if (Text != "true" && Text != "false" &&
      Text.getAsInteger(/*Radix=*/0, Value))
    return std::nullopt;
  return Value;
}

llvm::Expected<Constants> parseConstants(llvm::StringRef Text) {
  Constants Assumed;
  for (llvm::StringRef Test : llvm::split(Text, "&&")) {
    auto [Left, Right] = Test.split("==");
    std::optional<int64_t> Value = parseValue(Right.trim());
    if (Left.trim().empty() || !Value)
      return llvm::createStringError(
          "takes tests such as 'order == 4 && grid.halo == 2', with signed "
          "64-bit values, and not '" +
          Text + "'");
    auto [Argument, Modulus] = Left.split('%');
    std::string Name = Argument.trim().str() +
                       (Left.contains('%') ? " % " + Modulus.trim().str() : "");
    if (!Assumed.emplace(Name, *Value).second)
      return llvm::createStringError("names '" + Name + "' twice");
  }
  return Assumed;
}

std::string describe(const Constants &Assumed) {
  std::vector<std::string> Tests;
  for (const auto &[Name, Value] : Assumed)
    Tests.push_back(Name + " == " + std::to_string(Value));
  return llvm::join(Tests, " && ");
}

} // namespace ksplit::plan
