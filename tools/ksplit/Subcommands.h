// The command line, and what each subcommand does with it.
#ifndef KSPLIT_TOOLS_SUBCOMMANDS_H
#define KSPLIT_TOOLS_SUBCOMMANDS_H

#include "driver/Options.h"
#include <variant>

namespace ksplit::tool {

using namespace driver;

/// The status if nothing is left to do, with its cause printed. --help and
/// --version end the process.
std::variant<Options, ExitStatus>
parseOptions(llvm::ArrayRef<const char *> Words);

int report(const Options &Invocation);
int split(const Options &Invocation);
int validate(const Options &Invocation);
int tune(const Options &Invocation);

/// These two take a command, after options of the form --name or --name=value.
int nvcc(const Arguments &Words);
int build(const Arguments &Words);
llvm::ArrayRef<std::string> leadingOptions(llvm::ArrayRef<std::string> Words);

} // namespace ksplit::tool

#endif
