// The kernels over the vector layer, built once for each instruction set. plain.cpp says more
// plainly what each computes. The parts are headers, so that each build keeps a private copy.
#include "simd/float_kernels.hpp"
#include "simd/tinting.hpp"
#include "simd/vectorised/cells.hpp"
#include "simd/vectorised/converting.hpp"
#include "simd/vectorised/convolving.hpp"
#include "simd/vectorised/describing.hpp"
#include "simd/vectorised/products.hpp"
#include "simd/vectorised/reducing.hpp"
#include "simd/vectorised/sampling.hpp"
// Last, as it names them all.
#include "simd/table.hpp"
