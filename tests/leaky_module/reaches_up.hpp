// CheckIncludes.cmake must refuse the first and the last of these, for a module that has only base.
#pragma once

#include <ATen/core/Tensor.h>

#include "base/error.hpp"
#include "engine/worker.hpp"
