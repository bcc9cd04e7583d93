#pragma once

#include "core/operation/OperationContext.h"
#include "core/operation/RescaleState.h"
#include "core/platform/FlinkResource.h"

namespace drey {

/// What must be seen before a write to Kubernetes counts as done.
struct Goal {
    enum class Kind {
        Stored,     ///< The API server has the object.
        Reconciled, ///< The operator has taken this generation.
        Running,    ///< And Flink itself shows the job up.
        Suspended,
        Deleted,
        Snapshot, ///< A field of the status has taken a value.
    };

    Kind kind = Kind::Stored;
    QString statusField = {};
    QString statusValue = {};
    /// For Running.
    RescaleState rescale = {};
    QString restorePath = {};
    bool needsCheckpoint = false;
    /// The job must have begun to run after this, by the cluster's clock.
    std::optional<Instant> runningAfter = {};
    /// What the status complained of before the write, which is then no news.
    QString troubleBefore = {};

    [[nodiscard]] QJsonObject toJson() const;
    static Goal fromJson(const QJsonObject& json);
};

/// What one look means. With no outcome, the wait goes on.
struct Finding {
    std::optional<Outcome> outcome;
    Progress progress = {};
};

QString troubleOf(const FlinkResource& resource);
/// By what the operator says. For Running, converged means only that Flink is next to be asked.
Finding judgeStatus(const Goal& goal, const FlinkResource& resource);
/// By what Flink shows. It notes in the goal how many subtasks run.
Finding judgeJob(Goal& goal, const JobDetails& job, const CheckpointStats& stats);

} // namespace drey
