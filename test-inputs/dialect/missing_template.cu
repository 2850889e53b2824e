// nvcc needs no `template` before a member template whose argument is a value.
template <class T> struct Scaling {
  template <int N> static __device__ T over(T value) { return value / N; }
  template <int N> __device__ T times(T value) const { return value * N; }
};
#define HALF(value) Scaling<T>::over<2>(value)

template <class T> __global__ void kernel(T *out) {
  Scaling<T> scaling;
  T x = Scaling<T>::over<5>(out[threadIdx.x]) + scaling.times<3>(out[0]);
  // ksplit: cut
  out[threadIdx.x] = expf(x) + HALF(x) + HALF(x * x);
}
void launch(float *out) { kernel<<<1, 32>>>(out); }
