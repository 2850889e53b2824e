#include "Inventory.h"
#include "Cubin.h"

namespace ksplit::checker {
namespace {

uint64_t addressOf(const void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}

/// The memory that a call brings in from outside the program, or null.
const char *importedBy(CUpti_CallbackId Id) {
  switch (Id) {
  case CUPTI_DRIVER_TRACE_CBID_cuIpcOpenMemHandle:
  case CUPTI_DRIVER_TRACE_CBID_cuIpcOpenMemHandle_v2:
  case CUPTI_DRIVER_TRACE_CBID_cuMemPoolImportPointer:
    return "another process's memory";
  case CUPTI_DRIVER_TRACE_CBID_cuExternalMemoryGetMappedBuffer:
  case CUPTI_DRIVER_TRACE_CBID_cuExternalMemoryGetMappedMipmappedArray:
  case CUPTI_DRIVER_TRACE_CBID_cuGraphicsResourceGetMappedPointer_v2:
  case CUPTI_DRIVER_TRACE_CBID_cuGraphicsResourceGetMappedMipmappedArray:
  case CUPTI_DRIVER_TRACE_CBID_cuGraphicsResourceGetMappedEglFrame:
    return "another API's memory";
  default:
    return nullptr;
  }
}

} // namespace

void Inventory::add(uint64_t Start, const Allocation &What) {
  if (Start == 0 || What.Bytes == 0)
    return;
  removeRange(Memory, Start, What.Bytes);
  Memory[Start] = What;
}

void Inventory::release(uint64_t Start) {
  if (auto Allocation = Memory.find(Start);
      Allocation != Memory.end() && !Allocation->second.OfGraph)
    Memory.erase(Allocation);
}

void Inventory::noteAllocation(CUpti_CallbackId Id,
                               const CUpti_CallbackData &Call,
                               bool IsCapturing) {
  auto AddPooled = [&](const auto &Asked) {
    add(*Asked.dptr, {Asked.bytesize, false, nullptr, false, IsCapturing});
  };
  auto AddNode = [&](const auto &Node) {
    add(Node.dptr, {Node.bytesize, false, nullptr, false, true});
  };
  auto AddPinned = [&](const void *Start, size_t Bytes) {
    add(addressOf(Start), {Bytes, true, Call.context, true});
  };
  auto AddGlobal = [&](const auto &Asked) {
    if (Asked.dptr && Asked.bytes)
      add(*Asked.dptr,
          {*Asked.bytes, false, Call.context, false, false, Asked.name});
  };
  auto Export = [&](CUdeviceptr Address) {
    if (holds(Memory, Address))
      Memory[firstAfter(Memory, Address)->first].IsShared = true;
  };
  switch (Id) {
  case CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2: {
    const auto &Asked = as<cuMemAlloc_v2_params>(Call);
    return add(*Asked.dptr, {Asked.bytesize, false, Call.context});
  }
  case CUPTI_DRIVER_TRACE_CBID_cuMemAllocManaged: {
    const auto &Asked = as<cuMemAllocManaged_params>(Call);
    return add(*Asked.dptr, {Asked.bytesize, false, Call.context, true});
  }
  case CUPTI_DRIVER_TRACE_CBID_cuMemAllocAsync:
  case CUPTI_DRIVER_TRACE_CBID_cuMemAllocAsync_ptsz:
    return AddPooled(as<cuMemAllocAsync_params>(Call));
  case CUPTI_DRIVER_TRACE_CBID_cuMemAllocFromPoolAsync:
  case CUPTI_DRIVER_TRACE_CBID_cuMemAllocFromPoolAsync_ptsz:
    return AddPooled(as<cuMemAllocFromPoolAsync_params>(Call));
  case CUPTI_DRIVER_TRACE_CBID_cuMemAllocPitch_v2: {
    const auto &Rows = as<cuMemAllocPitch_v2_params>(Call);
    return add(*Rows.dptr, {*Rows.pPitch * Rows.Height, false, Call.context});
  }
  case CUPTI_DRIVER_TRACE_CBID_cuMemMap: {
    const auto &Mapped = as<cuMemMap_params>(Call);
    return add(Mapped.ptr, {Mapped.size, false, nullptr});
  }
  case CUPTI_DRIVER_TRACE_CBID_cuGraphAddMemAllocNode:
    return AddNode(*as<cuGraphAddMemAllocNode_params>(Call).nodeParams);
#if CUDA_VERSION >= 12020
  case CUPTI_DRIVER_TRACE_CBID_cuGraphAddNode:
    if (const auto *Node = as<cuGraphAddNode_params>(Call).nodeParams;
        Node->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
      AddNode(Node->alloc);
    return;
#endif
#if CUDA_VERSION >= 12030
  case CUPTI_DRIVER_TRACE_CBID_cuGraphAddNode_v2:
    if (const auto *Node = as<cuGraphAddNode_v2_params>(Call).nodeParams;
        Node->type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
      AddNode(Node->alloc);
    return;
#endif
  case CUPTI_DRIVER_TRACE_CBID_cuMemAllocHost_v2: {
    const auto &Asked = as<cuMemAllocHost_v2_params>(Call);
    return AddPinned(*Asked.pp, Asked.bytesize);
  }
  case CUPTI_DRIVER_TRACE_CBID_cuMemHostAlloc: {
    const auto &Asked = as<cuMemHostAlloc_params>(Call);
    return AddPinned(*Asked.pp, Asked.bytesize);
  }
  case CUPTI_DRIVER_TRACE_CBID_cuMemHostRegister_v2: {
    const auto &Asked = as<cuMemHostRegister_v2_params>(Call);
    return AddPinned(Asked.p, Asked.bytesize);
  }
  case CUPTI_DRIVER_TRACE_CBID_cuModuleGetGlobal_v2:
    return AddGlobal(as<cuModuleGetGlobal_v2_params>(Call));
  case CUPTI_DRIVER_TRACE_CBID_cuLibraryGetGlobal:
    return AddGlobal(as<cuLibraryGetGlobal_params>(Call));
  case CUPTI_DRIVER_TRACE_CBID_cuLibraryGetManaged:
    return AddGlobal(as<cuLibraryGetManaged_params>(Call));
  case CUPTI_DRIVER_TRACE_CBID_cuIpcGetMemHandle:
    return Export(as<cuIpcGetMemHandle_params>(Call).dptr);
  case CUPTI_DRIVER_TRACE_CBID_cuMemPoolExportPointer:
    return Export(as<cuMemPoolExportPointer_params>(Call).ptr);
  default:
    return;
  }
}

/// Programs often free an array and keep its surface.
void Inventory::removeArrays(CUarray Array, CUmipmappedArray Mipmapped) {
  for (auto &[Handle, Own] : Contexts) {
    for (auto Range = Own.Arrays.begin(); Range != Own.Arrays.end();)
      Range = Range->first == Array || (Mipmapped && Range->second == Mipmapped)
                  ? Own.Arrays.erase(Range)
                  : std::next(Range);
    for (auto Surface = Own.Surfaces.begin(); Surface != Own.Surfaces.end();)
      Surface = Surface->second && !Own.Arrays.count(Surface->second)
                    ? Own.Surfaces.erase(Surface)
                    : std::next(Surface);
  }
}

void Inventory::noteHandle(CUpti_CallbackId Id,
                           const CUpti_CallbackData &Call) {
  if (Id == CUPTI_DRIVER_TRACE_CBID_cuLibraryLoadData)
    Libraries.insert(*as<cuLibraryLoadData_params>(Call).library);
  if (Id == CUPTI_DRIVER_TRACE_CBID_cuLibraryLoadFromFile)
    Libraries.insert(*as<cuLibraryLoadFromFile_params>(Call).library);
  auto Entry = Contexts.find(Call.context);
  if (Entry == Contexts.end())
    return;
  Context &Own = Entry->second;
  switch (Id) {
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel:
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel_ptsz:
    Own.Loaded.Kernels.insert(as<cuLaunchKernel_params>(Call).f);
    return;
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx:
  case CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx_ptsz:
    Own.Loaded.Kernels.insert(as<cuLaunchKernelEx_params>(Call).f);
    return;
  case CUPTI_DRIVER_TRACE_CBID_cuArrayCreate_v2:
    Own.Arrays[*as<cuArrayCreate_v2_params>(Call).pHandle] = nullptr;
    return;
  case CUPTI_DRIVER_TRACE_CBID_cuArray3DCreate_v2:
    Own.Arrays[*as<cuArray3DCreate_v2_params>(Call).pHandle] = nullptr;
    return;
  case CUPTI_DRIVER_TRACE_CBID_cuMipmappedArrayGetLevel: {
    const auto &Asked = as<cuMipmappedArrayGetLevel_params>(Call);
    Own.Arrays[*Asked.pLevelArray] = Asked.hMipmappedArray;
    return;
  }
  case CUPTI_DRIVER_TRACE_CBID_cuSurfObjectCreate: {
    const auto &Asked = as<cuSurfObjectCreate_params>(Call);
    CUarray Array = Asked.pResDesc->res.array.hArray;
    Own.Surfaces[*Asked.pSurfObject] =
        Own.Arrays.count(Array) ? Array : nullptr;
    return;
  }
  case CUPTI_DRIVER_TRACE_CBID_cuSurfObjectDestroy:
    Own.Surfaces.erase(as<cuSurfObjectDestroy_params>(Call).surfObject);
    return;
  default:
    return;
  }
}

void Inventory::noteSuccess(CUpti_CallbackId Id, const CUpti_CallbackData &Call,
                            bool IsCapturing) {
  noteAllocation(Id, Call, IsCapturing);
  noteHandle(Id, Call);
  if (const char *Imported = importedBy(Id))
    Unseen = Imported;
}

void Inventory::noteEntry(CUpti_CallbackId Id, const CUpti_CallbackData &Call) {
  switch (Id) {
  case CUPTI_DRIVER_TRACE_CBID_cuMemFree_v2:
    return release(as<cuMemFree_v2_params>(Call).dptr);
  case CUPTI_DRIVER_TRACE_CBID_cuMemFreeAsync:
  case CUPTI_DRIVER_TRACE_CBID_cuMemFreeAsync_ptsz:
    return release(as<cuMemFreeAsync_params>(Call).dptr);
  case CUPTI_DRIVER_TRACE_CBID_cuMemFreeHost:
    return release(addressOf(as<cuMemFreeHost_params>(Call).p));
  case CUPTI_DRIVER_TRACE_CBID_cuMemHostUnregister:
    return release(addressOf(as<cuMemHostUnregister_params>(Call).p));
  case CUPTI_DRIVER_TRACE_CBID_cuMemUnmap:
    return removeRange(Memory, as<cuMemUnmap_params>(Call).ptr,
                       as<cuMemUnmap_params>(Call).size);
  case CUPTI_DRIVER_TRACE_CBID_cuArrayDestroy:
    return removeArrays(as<cuArrayDestroy_params>(Call).hArray, nullptr);
  case CUPTI_DRIVER_TRACE_CBID_cuMipmappedArrayDestroy:
    return removeArrays(
        nullptr, as<cuMipmappedArrayDestroy_params>(Call).hMipmappedArray);
  case CUPTI_DRIVER_TRACE_CBID_cuLibraryUnload:
    Libraries.erase(as<cuLibraryUnload_params>(Call).library);
    return;
  default:
    return;
  }
}

/// The runtime finds a variable with no call to the driver that CUPTI shows.
void Inventory::noteSymbolAddress(const CUpti_CallbackData &Call) {
  if (auto Context = Contexts.find(Call.context); Context != Contexts.end())
    Context->second.Addresses.insert(
        addressOf(*as<cudaGetSymbolAddress_v3020_params>(Call).devPtr));
}

/// It may have the address of a graph's allocation that is gone for good.
void Inventory::noteOwnAllocation(const CUpti_CallbackData &Call) {
  const auto &Asked = as<cuMemAlloc_v2_params>(Call);
  removeRange(Memory, *Asked.dptr, Asked.bytesize);
}

void Inventory::noteResource(CUpti_CallbackId Id,
                             const CUpti_ResourceData &Resource, bool IsOwn) {
  if (Id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
    Contexts.try_emplace(Resource.context);
    return;
  }
  if (Id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
    Contexts.erase(Resource.context);
    for (auto Range = Memory.begin(); Range != Memory.end();)
      Range = Range->second.Owner == Resource.context ? Memory.erase(Range)
                                                      : std::next(Range);
    return;
  }
  const auto &Module = *static_cast<const CUpti_ModuleResourceData *>(
      Resource.resourceDescriptor);
  if (Id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
    if (auto Context = Contexts.find(Resource.context);
        Context != Contexts.end()) {
      Context->second.Loaded.Variables.erase(Module.moduleId);
      // Nothing says which of them were this module's.
      if (!IsOwn)
        Context->second.Loaded.Kernels.clear();
    }
    return;
  }
  std::optional<Cubin> Code =
      Cubin::read({Module.pCubin, Module.pCubin ? Module.cubinSize : 0});
  if (!Code || !Resource.context) {
    Unseen = "the variables of a module that ksplit cannot read";
    return;
  }
  if (Code->UsesHeap)
    Unseen = "the device heap";
  Contexts[Resource.context].Loaded.Variables[Module.moduleId] =
      std::move(Code->Variables);
}

std::vector<CUcontext> Inventory::contexts() const {
  std::vector<CUcontext> Handles;
  Handles.reserve(Contexts.size());
  for (const auto &Context : Contexts)
    Handles.push_back(Context.first);
  return Handles;
}

ProgramMemory Inventory::list(CUfunction Checked) const {
  ProgramMemory All{Memory, {}, Unseen};
  CUcontext Current = nullptr;
  cuCtxGetCurrent(&Current);
  for (const auto &[Handle, Own] : Contexts) {
    if (Handle == Current && Own.Loaded.Variables.empty())
      All.Unseen = "the variables of a module that CUPTI does not show";
    std::string Missing = Own.Loaded.addVariables(
        Handle, Handle == Current ? Checked : nullptr, Libraries, All.Linear);
    if (!Missing.empty())
      All.Unseen = "the variable '" + Missing + "'";
    for (uint64_t Address : Own.Addresses) {
      CUdeviceptr Start = 0;
      size_t Bytes = 0;
      if (cuMemGetAddressRange(&Start, &Bytes, Address) == CUDA_SUCCESS &&
          !holds(All.Linear, Start, Bytes))
        All.Linear[Start] = {Bytes, false, Handle};
    }
    std::set<CUarray> Arrays;
    for (const auto &Surface : Own.Surfaces)
      Arrays.insert(Surface.second);
    for (CUarray Array : Arrays)
      if (auto Readable = Array ? Surface::of(Array, Handle) : std::nullopt)
        All.Surfaces.push_back(std::move(*Readable));
      else
        All.Unseen = "a surface of another API or of an unusual format";
  }
  return All;
}

} // namespace ksplit::checker
