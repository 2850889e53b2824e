#pragma once
#include <cassert>

namespace geometry {

struct Point {
  double x, y;
  __device__ double dot(const Point &other) const { return x * other.x + y * other.y; }
  __device__ double cross(const Point &other) const;
};

__device__ double length(Point of, double scale = 2);
__device__ Point shortened(Point of);

} // namespace geometry

extern __device__ unsigned visits;
__device__ double response(double x);
