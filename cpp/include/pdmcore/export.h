/* Marks the public API. The shared library exports nothing else. */
#ifndef PDMCORE_EXPORT_H
#define PDMCORE_EXPORT_H

#if !defined(PDMCORE_SHARED)
#define PDMCORE_API
#elif !defined(_WIN32)
#define PDMCORE_API __attribute__((visibility("default")))
#elif defined(PDMCORE_BUILDING)
#define PDMCORE_API __declspec(dllexport)
#else
#define PDMCORE_API __declspec(dllimport)
#endif

/* The version of the C++ interface, which is part of its symbols' names. It rises whenever a struct
 * or a call changes, so that a program built for another fails to load, and does not misread
 * memory. The C interface only grows, and needs none. */
#define PDMCORE_ABI abi2

#endif
