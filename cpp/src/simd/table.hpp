// Fills this build's table with the kernels that were defined before this file was included.
#pragma once

#include "simd/kernels.hpp"

namespace pdmcore {

const Kernels PDMCORE_TABLE = {
    // NOLINT(misc-definitions-in-headers)
    .name = PDMCORE_NAME,
    .convert = convert,
    .reduce = reduce,
    .tint = tint,
    .sample_grid = sample_grid,
    .sample_points = sample_points,
    .bin_gradients = bin_gradients,
    .blur_cells = blur_cells,
    .describe = describe,
    .orient = orient,
    .dot_bytes = dot_bytes,
    .correlate = correlate,
    .convolve = convolve,
    .add_rows = add_rows,
    .dot_rows = dot_rows,
    .solve_product = solve_product,
    .warp_mesh = warp_mesh,
    .slide_profiles = slide_profiles,
    .mahalanobis = mahalanobis,
};

}  // namespace pdmcore
