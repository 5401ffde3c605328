// The Floats of this build: plain ones for plain.cpp, and the vector layer's otherwise.
#pragma once

#ifdef PDMCORE_PLAIN
#include "simd/vectors/plain.hpp"
#else
#include "simd/vectors/vector.hpp"
#endif
