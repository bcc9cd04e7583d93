#pragma once

#include "tests/support/FakeNode.h"
#include "tests/support/RealFlink.h"

namespace drey::test {

/// Stands in for both operators in the namespace `team-a`, written from their sources' behaviour. It reconciles
/// every resource against one real Flink cluster, always with the sample job. It shares no rule with Drey's
/// own.
class FakeOperator
{
public:
    FakeOperator(ControlPlane& plane, RealFlink& flink);

    /// While set, it sees no change.
    bool isPaused = false;
    /// While set, a rescale that it has reported as done does not reach Flink, as if the pods were slow.
    bool holdsRescale = false;
    QString jarToRun; ///< In place of the sample job.

private:
    Task<> run();
    Task<> reconcileApache(FlinkResource resource);
    Task<> reconcileSpotify(FlinkResource resource);
    Task<> takeSnapshot(FlinkResource snapshot);
    Task<JobId> launch(FlinkResource resource, QString restorePath);
    Task<QString> savepoint(JobId job, SnapshotKind kind);
    Task<> setStatus(ResourceRef ref, QJsonObject status);
    Task<> tell(FlinkResource resource, QString reason, QString message);

    KubeClient& m_kube;
    RealFlink& m_flink;
    QHash<QString, QJsonObject> m_deployed;
    std::optional<std::pair<JobId, Requirements>> m_rescale;
    Task<> m_running;
};

/// A control plane, a node, real Flink behind it, and the operators' stand-in.
struct KubeWorld {
    Result<> start();
    /// A FlinkDeployment with its JobManager pod. `job` is added to its job. It ends when the job has a
    /// checkpoint.
    Result<JobId> deploy(const QString& name, const QString& job = {}, const QString& manager = u"test"_s);
    [[nodiscard]] QString manifest(const QString& name, const QString& job = {}) const;
    [[nodiscard]] static QString pathOf(const QString& name)
    {
        return ResourceRef{ResourceType::Deployment, u"team-a"_s, name}.path();
    }
    /// Deletes all resources, pods and jobs.
    bool clear();

    ControlPlane plane;
    FakeNode node;
    RealFlink flink{u"1.20.1"_s};
    std::optional<FakeOperator> operators;
};

} // namespace drey::test
