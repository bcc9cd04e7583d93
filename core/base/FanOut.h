#pragma once

#include "core/base/Task.h"

#include <functional>

namespace drey {

/// Runs `work` for each index below `count`, in order, with at most `atOnce` under way.
Task<> fanOut(size_t count, size_t atOnce, std::function<Task<>(size_t)> work);

} // namespace drey
