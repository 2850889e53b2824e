#include "Surface.h"
#include "Driver.h"

namespace ksplit::checker {

/// Zero for the compressed, planar and packed formats.
static unsigned channelBytes(CUarray_format Format) {
  switch (Format) {
  case CU_AD_FORMAT_UNSIGNED_INT8:
  case CU_AD_FORMAT_SIGNED_INT8:
    return 1;
  case CU_AD_FORMAT_UNSIGNED_INT16:
  case CU_AD_FORMAT_SIGNED_INT16:
  case CU_AD_FORMAT_HALF:
    return 2;
  case CU_AD_FORMAT_UNSIGNED_INT32:
  case CU_AD_FORMAT_SIGNED_INT32:
  case CU_AD_FORMAT_FLOAT:
    return 4;
  default:
    return 0;
  }
}

std::optional<Surface> Surface::of(CUarray Handle, CUcontext Owner) {
  InContext Scope(Owner);
  CUDA_ARRAY3D_DESCRIPTOR Shape{};
  if (cuArray3DGetDescriptor(&Shape, Handle) != CUDA_SUCCESS ||
      channelBytes(Shape.Format) == 0 ||
      (Shape.Flags & (CUDA_ARRAY3D_SPARSE | CUDA_ARRAY3D_DEFERRED_MAPPING)))
    return std::nullopt;
  Surface Result;
  Result.Handle = Handle;
  Result.Owner = Owner;
  Result.Elements = {
      "surface", channelBytes(Shape.Format) * Shape.NumChannels,
      std::string(Shape.Format == CU_AD_FORMAT_FLOAT ? Shape.NumChannels : 0,
                  'f')};
  Result.RowBytes = Shape.Width * Result.Elements.ElementBytes;
  Result.Rows = std::max<size_t>(Shape.Height, 1);
  Result.Planes = std::max<size_t>(Shape.Depth, 1);
  return Result;
}

CUDA_MEMCPY3D Surface::extent() const {
  CUDA_MEMCPY3D Whole{};
  Whole.WidthInBytes = Whole.srcPitch = Whole.dstPitch = RowBytes;
  Whole.Height = Whole.srcHeight = Whole.dstHeight = Rows;
  Whole.Depth = Planes;
  return Whole;
}

void Surface::read() {
  Copy.resize(bytes());
  CUDA_MEMCPY3D Transfer = extent();
  Transfer.srcMemoryType = CU_MEMORYTYPE_ARRAY;
  Transfer.srcArray = Handle;
  Transfer.dstMemoryType = CU_MEMORYTYPE_HOST;
  Transfer.dstHost = Copy.data();
  InContext Scope(Owner);
  require(cuMemcpy3D(&Transfer), "a surface cannot be read");
}

void Surface::write() const {
  CUDA_MEMCPY3D Transfer = extent();
  Transfer.srcMemoryType = CU_MEMORYTYPE_HOST;
  Transfer.srcHost = Copy.data();
  Transfer.dstMemoryType = CU_MEMORYTYPE_ARRAY;
  Transfer.dstArray = Handle;
  InContext Scope(Owner);
  require(cuMemcpy3D(&Transfer), "a surface cannot be restored");
  require(cuCtxSynchronize(), "a surface cannot be restored");
}

} // namespace ksplit::checker
