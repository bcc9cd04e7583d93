#pragma once

#include "core/operation/Plan.h"
#include "core/recovery/Survey.h"

namespace drey {

/// Where a recovery starts.
struct RestoreChoice {
    enum class Kind { Newest, Path, EmptyState };

    Kind kind = Kind::Newest;
    QString path = {};
};

struct ChosenPoint {
    QString path; ///< Empty for empty state.
    QString next; ///< The point to try if this one fails.
};

/// Settles the choice, and tells the plan which point it is, why, and what is at risk.
Task<ChosenPoint> choosePoint(Plan* plan, const Survey* survey, ClusterPtr cluster, RestoreChoice choice);

} // namespace drey
