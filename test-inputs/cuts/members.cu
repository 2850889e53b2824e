// Member functions with cuts, and objects that cross one.
#include "include/data.cuh"
#include <cstring>

struct Particle {
  double position, speed;
  int bounces;

  __device__ double energy() const { return speed * speed / 2; }
  __device__ void advance(double speed) {
    position += speed * this->speed;
    // ksplit: cut
    if (position > 0.7) {
      this->speed = -energy();
      ++bounces;
    }
  }
};

__global__ void publicMembers(double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Particle p{a[i], out[i], 0};
  a[i] = 0;
  p.advance(0.5);
  Particle *same = &p;
  same->advance(p.position);
  out[i] = p.position + p.speed + p.bounces;
}

class Average {
public:
  __device__ Average(double first, int *made) : sum(first), count(1) { ++*made; }
  __device__ double add(double value) {
    sum += value;
    // ksplit: cut
    count += kStep;
    return sum / count;
  }

private:
  static constexpr int kStep = 1;
  double sum;
  short count;
};

__global__ void privateMembers(double *a, int *made, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Average average(a[i], made + i);
  a[i] = average.add(i);
  a[i] += average.add(0.5);
}

struct Scale {
  double factor;
};

struct Affine : Scale {
  double shift;
  __device__ double operator()(double *cell) const {
    double scaled = *cell * factor;
    *cell = shift;
    // ksplit: cut
    return scaled + shift;
  }
};

__global__ void functor(Affine map, double *a, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    out[i] = map(a + i);
}

struct alignas(16) Record {
  char tag;
  struct {
    float x, y;
  } point;
  unsigned low : 3, high : 9;
  union {
    int whole;
    unsigned char parts[4];
  };
  double values[2];
};

__global__ void partlyLive(int *keys, double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Record r;
  r.tag = keys[i] % 100;
  r.point.x = out[i];
  r.point.y = 1;
  r.low = keys[i];
  r.high = keys[i] / 3;
  r.whole = keys[i] * 4099;
  r.values[0] = r.values[1] = out[i] * 2;
  float4 v = make_float4(r.point.x, i, keys[i], 4);
  keys[i] = 0;
  out[i] = 0;
  // ksplit: cut
  r.point.y = r.tag;
  r.low = 1;
  r.parts[1] = 9;
  if (i % 2)
    r.values[1] = 5;
  Record copy = r;
  // ksplit: cut
  out[i] = copy.point.x + copy.point.y + copy.high + r.low + copy.whole +
           r.values[i / 2 % 2] + v.x * v.z + (size_t)&r % alignof(Record);
}

// Each stage names the object, and none reads it.
class Unread {
  double hidden = 2;

public:
  double shown = 3;
  __device__ void store(double *out) const {
    *out += false ? shown : 1;
    // ksplit: cut
    *out *= sizeof(this->shown);
    // ksplit: cut
    *out += decltype(hidden + 1)(sizeof hidden);
  }
};

__global__ void unreadMembers(double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    Unread object;
    object.store(out + i);
  }
}

struct Padded {
  char tag;
  double value;
  short count;
};

__global__ void copiedPadding(Padded *cells, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Padded cell = cells[i];
  cells[i].tag = 0;
  // ksplit: cut
  cell.count = cell.tag;
  cells[i] = cell;
}

__global__ void clearedPadding(int *keys, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Padded cell;
  memset(&cell, keys[i] % 100, sizeof cell);
  keys[i] = 0;
  // ksplit: cut
  cell.value = i;
  for (unsigned k = 0; k < sizeof cell; ++k)
    keys[i] += reinterpret_cast<unsigned char *>(&cell)[k];
}

__global__ void constantBits(double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  float pi;
  int bits;
  *(int *)&pi = 0x40490fdb, *(float *)&bits = 1.5f, out[i] += 1;
  // ksplit: cut
  out[i] += pi + bits;
}

struct Ruler {
  static __device__ double twice(double x) { return 2 * x; }
};

__global__ void staticOnObject(double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Ruler rulers[3];
  int used = 0;
  out[i] = rulers[used++].twice(out[i]);
  // ksplit: cut
  out[i] += used;
}

struct Handle {
  Particle *held;
  __device__ Particle *operator->() const { return held; }
};

struct Indirect {
  Handle inner;
  __device__ Handle operator->() const { return inner; }
};

struct Counted {
  Particle *held;
  __device__ Particle *operator->() const {
    ++held->bounces;
    // ksplit: cut
    return held;
  }
};

__global__ void throughArrows(double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Particle p{out[i], 0.5, 0};
  out[i] = 0;
  Handle handle{&p};
  handle->advance(0.25);
  Indirect twice{handle};
  twice->advance(0.5);
  Counted counted{&p};
  out[i] = counted->position;
  out[i] += p.speed + p.bounces;
}

struct Pair {
  double first, second;
  __device__ Pair *operator&() { return this + 1; }
  __device__ void mix(double *cell) {
    *cell += first;
    // ksplit: cut
    *cell *= this->second;
  }
};

__global__ void ownAddress(double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Pair pairs[2] = {{out[i], 2}, {3, 4}};
  pairs[0].mix(out + i);
}

struct Bounds {
  double low, high;
  __device__ double width() const { return high - low; }
};
#define low high

__global__ void memberNamedLikeMacro(double *out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  Bounds bounds{out[i], 3 * out[i]};
  out[i] = 0;
  // ksplit: cut
  out[i] += bounds.width();
}

namespace limits {
constexpr int kMost = 3;
__device__ void clampTwice(int *key) {
  *key += 1;
  // ksplit: cut
  *key = *key % 2 ? *key:kMost;
}
} // namespace limits

__global__ void nameAfterColon(int *keys, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    limits::clampTwice(keys + i);
}

int main() {
  double *a = reals();
  int *keys = integers();
  Affine map;
  map.factor = 3;
  map.shift = 0.25;
  publicMembers<<<kGrid, kBlock>>>(reals(), a, kCount);
  privateMembers<<<kGrid, kBlock>>>(a, keys, kCount);
  functor<<<kGrid, kBlock>>>(map, a, reals(), kCount);
  partlyLive<<<kGrid, kBlock>>>(keys, reals(), kCount);
  unreadMembers<<<kGrid, kBlock>>>(reals(), kCount);
  copiedPadding<<<kGrid, kBlock>>>((Padded *)reals(3 * kCount), kCount);
  clearedPadding<<<kGrid, kBlock>>>(integers(), kCount);
  constantBits<<<kGrid, kBlock>>>(reals(), kCount);
  staticOnObject<<<kGrid, kBlock>>>(reals(), kCount);
  throughArrows<<<kGrid, kBlock>>>(reals(), kCount);
  ownAddress<<<kGrid, kBlock>>>(reals(), kCount);
  memberNamedLikeMacro<<<kGrid, kBlock>>>(reals(), kCount);
  nameAfterColon<<<kGrid, kBlock>>>(integers(), kCount);
  return finish();
}
