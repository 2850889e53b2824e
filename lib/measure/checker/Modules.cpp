#include "Modules.h"
#include "Driver.h"
#include <cstdlib>
#include <cxxabi.h>

namespace ksplit::checker {

static std::string demangled(const std::string &Name) {
  // A plain name such as `i` would be taken for a type.
  char *Text =
      Name.rfind("_Z", 0) == 0
          ? abi::__cxa_demangle(Name.c_str(), nullptr, nullptr, nullptr)
          : nullptr;
  std::string Result = Text ? Text : Name;
  std::free(Text);
  return Result;
}

/// Null if there is none.
static CUmodule moduleOf(CUfunction Kernel) {
  CUmodule Module = nullptr;
  if (cuFuncGetModule(&Module, Kernel) == CUDA_SUCCESS)
    return Module;
  CUfunction Function = nullptr;
  return cuKernelGetFunction(&Function, reinterpret_cast<CUkernel>(Kernel)) ==
                     CUDA_SUCCESS &&
                 cuFuncGetModule(&Module, Function) == CUDA_SUCCESS
             ? Module
             : nullptr;
}

std::string Modules::addVariables(CUcontext Context, CUfunction Checked,
                                  const std::set<CUlibrary> &Libraries,
                                  Allocations &Memory) const {
  // Several modules may each have a variable of one name.
  std::map<std::string, unsigned> Missing;
  for (const auto &Module : Variables)
    for (const std::string &Name : Module.second)
      ++Missing[Name];
  std::set<CUmodule> Asked = {nullptr};
  std::set<CUdeviceptr> Addresses;
  auto Ask = [&](CUmodule Module) {
    if (!Asked.insert(Module).second)
      return;
    for (auto Name = Missing.begin(); Name != Missing.end();) {
      CUdeviceptr Start = 0;
      size_t Bytes = 0;
      if (cuModuleGetGlobal(&Start, &Bytes, Module, Name->first.c_str()) ==
              CUDA_SUCCESS &&
          Addresses.insert(Start).second) {
        --Name->second;
        if (!holds(Memory, Start, Bytes))
          Memory[Start] = {Bytes, false, Context,
                           false, false, demangled(Name->first)};
      }
      Name = Name->second == 0 ? Missing.erase(Name) : std::next(Name);
    }
  };

  InContext Scope(Context);
  if (Checked)
    Ask(moduleOf(Checked));
  for (CUfunction Kernel : Kernels)
    if (!Missing.empty())
      Ask(moduleOf(Kernel));
  // Last, as asking loads a library that was not needed so far.
  for (CUlibrary Library : Libraries)
    if (CUmodule Module = nullptr;
        !Missing.empty() &&
        cuLibraryGetModule(&Module, Library) == CUDA_SUCCESS)
      Ask(Module);
  return Missing.empty() ? "" : demangled(Missing.begin()->first);
}

} // namespace ksplit::checker
