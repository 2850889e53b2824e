// The host compiler's `-E -dM` lists no built-in macro. This shows which of
// Clang's it lacks.
#ifndef __has_builtin
#define __ksplit_lacks__has_builtin
#elif defined(__ksplit_asked)
#if __has_builtin(__ksplit_asked)
#define __ksplit_found
#endif
#endif
#ifndef __has_declspec_attribute
#define __ksplit_lacks__has_declspec_attribute
#endif
#ifndef __has_extension
#define __ksplit_lacks__has_extension
#endif
#ifndef __has_feature
#define __ksplit_lacks__has_feature
#endif
#ifndef __has_warning
#define __ksplit_lacks__has_warning
#endif
#ifndef __is_identifier
#define __ksplit_lacks__is_identifier
#endif
