// A path tracer: rays bounce between spheres until they escape or fade, and each bounce switches on the
// material that was hit. The rare coated one sets the registers.
#include "harness.cuh"
#include "routines.cuh"

constexpr int kSpheres = 12;
constexpr int kMostBounces = 24;
enum Material { kMatte, kMirror, kCoated, kLamp };

struct Vector {
  float x, y, z;
};
__device__ inline Vector operator+(Vector a, Vector b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ inline Vector operator*(float s, Vector a) { return {s * a.x, s * a.y, s * a.z}; }
__device__ inline float dot(Vector a, Vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ inline Vector unit(Vector a) { return (1 / sqrtf(dot(a, a))) * a; }

struct Sphere {
  Vector centre;
  float radius;
  Material material;
};

__device__ inline float draw(unsigned &seed) {
  seed = scramble(seed + 0x9e3779b9u);
  return (seed >> 8) / 16777216.0f;
}

// Moves `from` to the nearest sphere in its way, and returns that, or -1.
__device__ inline int advance(const Sphere *spheres, Vector &from, Vector way) {
  int hit = -1;
  float nearest = 1e9f;
  for (int each = 0; each < kSpheres; ++each) {
    Vector offset = from + -1 * spheres[each].centre;
    float along = dot(offset, way);
    float square = along * along - dot(offset, offset) + spheres[each].radius * spheres[each].radius;
    float distance = square > 0 ? -along - sqrtf(square) : 0;
    if (distance > 1e-3f && distance < nearest) {
      nearest = distance;
      hit = each;
    }
  }
  from = from + nearest * way;
  return hit;
}

__global__ void tracePaths(const Sphere *spheres, double *radiance, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  unsigned seed = i;
  Vector from{0, 1, -5};
  float across = draw(seed) - 0.5f, up = draw(seed) - 0.7f;
  Vector way = unit({across, up, 1});
  float weight = 1, light = 0;
  for (int bounce = 0; bounce < kMostBounces && weight > 0.02f; ++bounce) {
    int hit = advance(spheres, from, way);
    if (hit < 0) {
      light += weight * 0.3f;
      break;
    }
    Vector normal = unit(from + -1 * spheres[hit].centre);
    float cosine = -dot(way, normal);
    switch (spheres[hit].material) {
    case kMatte: {
      float x = draw(seed) - 0.5f, y = draw(seed) - 0.5f, z = draw(seed) - 0.5f;
      way = unit(normal + Vector{x, y, z});
      weight *= 0.7f;
      break;
    }
    case kMirror:
      way = way + 2 * cosine * normal;
      weight *= 0.9f;
      break;
    case kCoated:
      // Light scatters between the ten layers of the coat.
      weight *= float(1 / (1 + 0.1 * solve<10>(0.5 * fabsf(cosine), 6)));
      way = way + 2 * cosine * normal;
      break;
    case kLamp:
      light += weight * 4;
      weight = 0;
      break;
    }
  }
  radiance[i] = light;
}

int main(int argc, char **argv) {
  int n = problemSize(argc, argv);
  int made = 0;
  Sphere *spheres = randomArray<Sphere>(kSpheres, [&](std::mt19937 &generator) {
    const Material materials[] = {kMatte, kMirror, kMatte, kCoated, kMatte, kLamp};
    if (made++ == 0)
      return Sphere{{0, -101, 0}, 100, kMatte};
    float x = float(6 * unitInterval(generator) - 3), z = float(4 * unitInterval(generator) - 1);
    return Sphere{{x, -0.3f, z}, 0.7f, materials[made % 6]};
  });
  measure("path_tracer", n, [&](double *out) { tracePaths<<<(n + 127) / 128, 128>>>(spheres, out, n); });
}
