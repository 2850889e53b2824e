// Three plain phases. The middle one has nearly all the work, in a loop where a cut loses.
#include <cstdint>

struct Wide {
  uint32_t limb[8];
};

__device__ Wide multiply(const Wide &a, const Wide &b) {
  Wide product = {};
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    uint64_t carry = 0;
#pragma unroll
    for (int j = 0; j < 8; ++j) {
      carry += uint64_t(a.limb[i]) * b.limb[j] + product.limb[(i + j) % 8];
      product.limb[(i + j) % 8] = uint32_t(carry);
      carry >>= 32;
    }
  }
  return product;
}

__device__ Wide digest(const uint32_t *message, const int *links, int i) {
  Wide state = {};
  int at = i;
  for (int round = 0; round < 6; ++round) {
    at = links[at];
#pragma unroll
    for (int k = 0; k < 8; ++k)
      state.limb[k] = (state.limb[(k + 3) % 8] >> 7) ^ (state.limb[k] + message[at]);
  }
  return state;
}

__device__ Wide ladder(const Wide &scalar) {
  Wide a = scalar, b = multiply(a, a), c = multiply(b, a), d = multiply(c, a), e = multiply(d, a), f = multiply(e, a);
  Wide g = multiply(f, a), h = multiply(g, a), p = multiply(h, a), q = multiply(p, a), r = multiply(q, a), s = multiply(r, a);
  for (int step = 0; step < 256; ++step) {
    a = multiply(multiply(b, g), s);
    b = multiply(multiply(c, h), a);
    c = multiply(multiply(d, p), b);
    d = multiply(multiply(e, q), c);
    e = multiply(multiply(f, r), d);
    f = multiply(multiply(a, s), e);
  }
  return f;
}

__device__ Wide invert(Wide value) {
  Wide power = value;
#pragma unroll 1
  for (int bit = 0; bit < 2; ++bit)
    power = multiply(multiply(power, power), value);
  return power;
}

__global__ void verify(const uint32_t *message, const int *links, Wide *out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  Wide hash = digest(message, links, i);
  Wide point = ladder(hash);
  out[i] = invert(point);
}

void start(const uint32_t *message, const int *links, Wide *out, int blocks) {
  verify<<<blocks, 128>>>(message, links, out);
}
