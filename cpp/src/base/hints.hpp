// Requests to the compiler that change speed alone, in each compiler's spelling.
#pragma once

#if defined(__GNUC__) || defined(__clang__)
#define PDMCORE_PRAGMA(text) _Pragma(#text)
/// Before a loop: unroll it this many times.
#define PDMCORE_UNROLL(times) PDMCORE_PRAGMA(GCC unroll times)
/// Before a function: inline it into every caller.
#define PDMCORE_INLINE [[gnu::always_inline]] inline
/// Before a function: inline all that it calls.
#define PDMCORE_FLATTEN [[gnu::flatten]]
/// Before a function: never inline it, so that its loops have the registers to themselves.
#define PDMCORE_NOINLINE [[gnu::noinline]]
#elif defined(_MSC_VER)
#define PDMCORE_UNROLL(times)
#define PDMCORE_INLINE __forceinline
#define PDMCORE_FLATTEN
#define PDMCORE_NOINLINE __declspec(noinline)
#else
#define PDMCORE_UNROLL(times)
#define PDMCORE_INLINE inline
#define PDMCORE_FLATTEN
#define PDMCORE_NOINLINE
#endif
