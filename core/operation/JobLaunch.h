#pragma once

#include "core/operation/OperationContext.h"

namespace drey {

/// Starts one job under an ID that is fixed beforehand, and watches it until it runs. Flink refuses a second
/// job with the same ID, which is what makes it safe to ask again when an answer was lost.
class JobLaunch
{
public:
    JobLaunch(JobId job, JobSpec spec);
    explicit JobLaunch(const QJsonObject& saved);

    [[nodiscard]] const JobId& job() const { return m_job; }
    /// Masked.
    [[nodiscard]] JobSpec spec() const { return m_spec.masked(); }
    [[nodiscard]] QString jarName() const;
    /// Once this is true, the job may exist.
    [[nodiscard]] bool wasRequested() const { return m_requests > 0; }

    /// Checks what can be checked without the cluster. The error is for the user.
    Task<Result<>> checkInput();
    Task<Result<>> prepare(Stores stores);
    Task<Outcome> run(OperationContext* context);

    [[nodiscard]] QJsonObject save() const;

private:
    /// Each of these gives an outcome only when the launch has ended.
    Task<std::optional<Outcome>> upload(OperationContext* context);
    Task<std::optional<Outcome>> request(OperationContext* context);
    Task<std::optional<Outcome>> find(OperationContext* context);
    Task<Outcome> watch(OperationContext* context);
    Task<Result<JobSpec>> wholeSpec(OperationContext* context);
    Task<QString> failureCause(OperationContext* context, JobState state);
    /// Empty when the job shows that it restored the state it was given; else what it shows instead.
    Task<Result<QString>> checkRestore(OperationContext* context);

    JobId m_job;
    JobSpec m_spec;
    bool m_isWhole;
    QString m_secretKey;
    QString m_jarDigest;
    QString m_jarId;
    int m_requests = 0;
    std::optional<Instant> m_firstRequestAt;
    /// Flink's own error for a run request. The job may run all the same.
    QString m_error;
    bool m_exists = false;
};

} // namespace drey
