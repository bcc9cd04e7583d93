#pragma once

#include "core/operation/Plan.h"
#include "core/operation/RescaleState.h"
#include "core/platform/FlinkResource.h"

/// Patches of a resource's spec(), in the words of its operator. Each tells the plan what stands in the way.
namespace drey::patches {

/// `cluster` holds the settings and the mode, and is the resource itself unless that is a session job.
QJsonObject rescale(Plan& plan, const FlinkResource& resource, const FlinkResource& cluster,
                    const JobDetails& job, const RescaleState& change);
/// With an empty path, from empty state.
QJsonObject redeploy(Plan& plan, const FlinkResource& resource, const QString& path);
/// What differs between the resource's job and this one.
QJsonObject upgrade(Plan& plan, const FlinkResource& resource, const JobSpec& next);

/// One more than the number in a field of the spec.
qint64 nextNonce(const FlinkResource& resource, const QString& field);

} // namespace drey::patches
