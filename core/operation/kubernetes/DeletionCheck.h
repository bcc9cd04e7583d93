#pragma once

#include "core/operation/Operation.h"
#include "core/platform/FlinkResource.h"

namespace drey {

/// Tells the plan what goes with the resource, and says whether the operator can take its savepoint first.
Task<bool> checkDeletion(Plan* plan, PlanInput input, FlinkResource resource);

} // namespace drey
