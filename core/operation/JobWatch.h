#pragma once

#include "core/operation/OperationContext.h"

namespace drey {

/// Watches a job that Flink has accepted, until it is up or has failed.
struct JobWatch {
    JobId job;
    JobSpec spec;
    /// Flink's own error for the run request.
    QString requestError;
    /// The job must also complete a checkpoint, and counts as failed if it keeps failing first.
    bool mustProveItself = false;

    Task<Outcome> run(OperationContext* context) const;

private:
    /// Empty while the job has had no failure.
    Task<std::vector<JobException>> failures(OperationContext* context, JobState state) const;
    [[nodiscard]] QString causeOf(const std::vector<JobException>& failures) const;
    /// Empty when the job shows that it restored the state it was given; else what it shows instead.
    [[nodiscard]] QString wrongRestore(const CheckpointStats& stats) const;
};

} // namespace drey
