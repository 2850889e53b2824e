// In a probe, stands for a library's function without instantiating it.
#define KSPLIT_UNCALLED(qualifier, ...)                                        \
  ([&](auto &&...each) -> decltype(qualifier __VA_ARGS__(                      \
                           static_cast<decltype(each) &&>(each)...)) {         \
    __builtin_unreachable();                                                   \
  })
