#include "geometry.cuh"

__device__ unsigned visits;

namespace geometry {
namespace {

enum Axis { kAcross, kUp };
typedef struct {
  double parts[2];
} Box;

template <Axis axis> __device__ double squared(const Box &of) {
  return of.parts[axis] * of.parts[axis];
}

} // namespace

namespace limits {
constexpr double kLeast = 0.25, kMost = 4;
}

__device__ double Point::cross(const Point &other) const { return x * other.y - y * other.x; }

// It calls `length` before that is defined, and with a default from the header.
__device__ Point shortened(Point of) {
  atomicAdd(&visits, 1u);
  auto divided = [by = length(of) + limits::kLeast](double part) { return part / by; };
  return {divided(of.x), divided(of.y) + of.cross({1, 2})};
}

__device__ double length(Point of, double scale) {
  assert(scale > 0);
  Box box = {{of.x, of.y}};
  return scale * (squared<kAcross>(box) + squared<kUp>(box)) + of.dot(of);
}

} // namespace geometry
