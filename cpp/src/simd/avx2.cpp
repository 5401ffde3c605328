// The integer kernels with 256-bit intrinsics. Built twice: for AVX2, and for AVX-512, which adds
// VNNI's byte products and twice the registers. plain.cpp says more plainly what each computes.
// The parts are headers, so that each build keeps a private copy of them.
#include "simd/avx2/cells.hpp"
#include "simd/avx2/products.hpp"
#include "simd/avx2/reducing.hpp"
#include "simd/avx2/sampling.hpp"

namespace pdmcore {

const Kernels PDMCORE_TABLE = {PDMCORE_NAME,  reduce,     sample_grid,    sample_points,
                               bin_gradients, blur_cells, describe,       orient,
                               dot_bytes,     correlate,  add_rows,       dot_rows,
                               solve_product, warp_mesh,  slide_profiles, mahalanobis};

}  // namespace pdmcore
