#pragma once

#include "core/operation/NextRun.h"
#include "core/operation/SnapshotRequest.h"

namespace drey {

/// Stops a job with a savepoint and starts its next run from that. If the new run does not become healthy, the
/// old jar is started from the same savepoint.
class Upgrade : public Operation
{
public:
    static constexpr QLatin1StringView kindName{"upgrade"};

    Upgrade(const JobId& job, SpecEdit edit, QString savepointFolder = {})
        : m_stop(job, SnapshotKind::Stop, std::move(savepointFolder)), m_edit(std::move(edit))
    {}
    /// A rescale by a full restart, with the jar that Drey kept.
    Upgrade(const JobId& job, Parallelisms targets)
        : m_stop(job, SnapshotKind::Stop, {}), m_targets(std::move(targets))
    {}
    explicit Upgrade(const OperationRecord& record);

    [[nodiscard]] QString kind() const override { return kindName; }
    /// The run that is, or should be, alive now.
    [[nodiscard]] JobId job() const override;
    [[nodiscard]] JobId formerJob() const override { return m_stop.job(); }
    [[nodiscard]] QString title() const override { return "Upgrade job "_L1 + formerJob().shortText(); }
    Task<Result<Plan>> plan(PlanInput input) override;
    Task<Result<>> prepare(Stores stores) override;
    Task<Outcome> run(OperationContext* context) override;
    [[nodiscard]] QJsonObject save() const override;
    [[nodiscard]] QString ifAbandoned() const override;
    [[nodiscard]] QString path() const override { return m_stop.path(); }

private:
    enum class Phase { Stopping, Starting, Retiring, RollingBack };

    SpecEdit rescaling(Plan& plan, const JobDetails& job, const ClusterInfo& info);
    /// Gives an outcome only when the upgrade has failed.
    Task<std::optional<Outcome>> stop(OperationContext* context);
    Task<Outcome> confirmTargets(OperationContext* context, Outcome started);
    Task<Outcome> rollBack(OperationContext* context);

    SnapshotRequest m_stop;
    SpecEdit m_edit;
    Parallelisms m_targets;
    std::optional<JobLaunch> m_new;
    std::optional<JobLaunch> m_old;
    Phase m_phase = Phase::Stopping;
    QString m_failure;
};

} // namespace drey
