// What nvcc knows and Clang's headers lack. A body here only tells the analyses
// what the function does.
#pragma clang system_header

#define __KSPLIT_CACHE_HINTS(T)                                                \
  __device__ T __ldca(const T *);                                              \
  __device__ T __ldlu(const T *);                                              \
  __device__ void __stwb(T *, T);                                              \
  __device__ void __stcg(T *, T);                                              \
  __device__ void __stcs(T *, T);
#define __KSPLIT_BOTH_SIGNS(T)                                                 \
  __KSPLIT_CACHE_HINTS(T) __KSPLIT_CACHE_HINTS(unsigned T)
#define __KSPLIT_VECTORS(T) __KSPLIT_CACHE_HINTS(T) __KSPLIT_CACHE_HINTS(u##T)
__KSPLIT_BOTH_SIGNS(char)
__KSPLIT_BOTH_SIGNS(short)
__KSPLIT_BOTH_SIGNS(int)
__KSPLIT_BOTH_SIGNS(long)
__KSPLIT_BOTH_SIGNS(long long)
__KSPLIT_VECTORS(char2)
__KSPLIT_VECTORS(char4)
__KSPLIT_VECTORS(short2)
__KSPLIT_VECTORS(short4)
__KSPLIT_VECTORS(int2)
__KSPLIT_VECTORS(int4)
__KSPLIT_VECTORS(longlong2)
__KSPLIT_CACHE_HINTS(signed char)
__KSPLIT_CACHE_HINTS(float)
__KSPLIT_CACHE_HINTS(float2)
__KSPLIT_CACHE_HINTS(float4)
__KSPLIT_CACHE_HINTS(double)
__KSPLIT_CACHE_HINTS(double2)
#undef __KSPLIT_VECTORS
#undef __KSPLIT_BOTH_SIGNS
#undef __KSPLIT_CACHE_HINTS

__device__ float __nv_fast_tanhf(float);
static __device__ inline float __tanhf(float __x) {
  return __nv_fast_tanhf(__x);
}

#if CUDA_VERSION >= 12080
enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};

enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

// The type of the value at a __T *. An argument of this type deduces nothing.
template <class __T> struct __ksplit_cell {
  typedef __remove_cv(__T) __type;
};
#define __KSPLIT_VALUE typename __ksplit_cell<__T>::__type
#define __KSPLIT_ATOMIC template <class __T> __device__
// The memory order and the scope.
#define __KSPLIT_ORDER int, int = __NV_THREAD_SCOPE_SYSTEM
#define __KSPLIT_UPDATE(Name)                                                  \
  __KSPLIT_ATOMIC __KSPLIT_VALUE __nv_atomic_fetch_##Name(                     \
      __T *, __KSPLIT_VALUE, __KSPLIT_ORDER);                                  \
  __KSPLIT_ATOMIC void __nv_atomic_##Name(__T *, __KSPLIT_VALUE,               \
                                          __KSPLIT_ORDER);
__KSPLIT_UPDATE(add)
__KSPLIT_UPDATE(sub)
__KSPLIT_UPDATE(and)
__KSPLIT_UPDATE(or)
__KSPLIT_UPDATE(xor)
__KSPLIT_UPDATE(min)
__KSPLIT_UPDATE(max)

__device__ void __nv_atomic_thread_fence(__KSPLIT_ORDER);
__KSPLIT_ATOMIC __KSPLIT_VALUE __nv_atomic_load_n(__T *, __KSPLIT_ORDER);
__KSPLIT_ATOMIC void __nv_atomic_store_n(__T *, __KSPLIT_VALUE, __KSPLIT_ORDER);
__KSPLIT_ATOMIC __KSPLIT_VALUE __nv_atomic_exchange_n(__T *, __KSPLIT_VALUE,
                                                      __KSPLIT_ORDER);
__KSPLIT_ATOMIC __KSPLIT_VALUE __ksplit_compare_and_swap(__T *, __KSPLIT_VALUE,
                                                         __KSPLIT_VALUE);

__KSPLIT_ATOMIC void __nv_atomic_load(__T *__at, __KSPLIT_VALUE *__result,
                                      __KSPLIT_ORDER) {
  *__result = __nv_atomic_load_n(__at, 0);
}
__KSPLIT_ATOMIC void __nv_atomic_store(__T *__at, const __KSPLIT_VALUE *__value,
                                       __KSPLIT_ORDER) {
  __nv_atomic_store_n(__at, *__value, 0);
}
__KSPLIT_ATOMIC void __nv_atomic_exchange(__T *__at,
                                          const __KSPLIT_VALUE *__value,
                                          __KSPLIT_VALUE *__result,
                                          __KSPLIT_ORDER) {
  *__result = __nv_atomic_exchange_n(__at, *__value, 0);
}
__KSPLIT_ATOMIC bool __nv_atomic_compare_exchange_n(__T *__at,
                                                    __KSPLIT_VALUE *__expected,
                                                    __KSPLIT_VALUE __desired,
                                                    bool, int, __KSPLIT_ORDER) {
  __KSPLIT_VALUE __found =
      __ksplit_compare_and_swap(__at, *__expected, __desired);
  if (__found == *__expected)
    return true;
  *__expected = __found;
  return false;
}
__KSPLIT_ATOMIC bool
__nv_atomic_compare_exchange(__T *__at, __KSPLIT_VALUE *__expected,
                             const __KSPLIT_VALUE *__desired, bool, int,
                             __KSPLIT_ORDER) {
  return __nv_atomic_compare_exchange_n(__at, __expected, *__desired, false, 0,
                                        0);
}
#undef __KSPLIT_UPDATE
#undef __KSPLIT_ORDER
#undef __KSPLIT_ATOMIC
#undef __KSPLIT_VALUE
#endif

// frontend/parse/Dialect.cpp sets the values of each instance.
template <class T> struct __ksplit_closure {
  enum : int { __device = 0, __host_device = 0 };
};
#define __nv_is_extended_device_lambda_closure_type(...)                       \
  bool(::__ksplit_closure<__VA_ARGS__>::__device)
#define __nv_is_extended_host_device_lambda_closure_type(...)                  \
  bool(::__ksplit_closure<__VA_ARGS__>::__host_device)
