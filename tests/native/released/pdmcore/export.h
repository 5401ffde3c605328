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

#endif
