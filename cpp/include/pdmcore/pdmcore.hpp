// The whole C++ API.
#pragma once

#include "pdmcore/error.hpp"
#include "pdmcore/fitter.hpp"
#include "pdmcore/geometry.hpp"
#include "pdmcore/image.hpp"
#include "pdmcore/instruction_set.hpp"
#include "pdmcore/model.hpp"
#include "pdmcore/seconds.hpp"
#include "pdmcore/tracker.hpp"
