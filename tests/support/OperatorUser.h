#pragma once

#include "tests/support/RealFlink.h"
#include "tests/support/RealOperator.h"
#include "tests/support/Sandbox.h"
#include "tests/support/StatusRecorder.h"

namespace drey::test {

/// A user of `drey-cli` in the context `team-a` of a real operator, with the means to ask Kubernetes and Flink
/// themselves.
class OperatorUser
{
public:
    explicit OperatorUser(RealOperator& world);

    Exited cli(const QStringList& arguments);
    Exited apply(const QJsonObject& manifest, const QStringList& options = {});
    /// With the jar that the job has.
    Exited upgrade(const QString& name, const QStringList& options) { return cli(upgradeOf(name, options)); }
    [[nodiscard]] QStringList upgradeOf(const QString& name, const QStringList& options) const;
    /// Kills `drey-cli` as soon as the condition holds, and says whether it did.
    bool killWhen(const QStringList& arguments, const std::function<bool()>& condition);

    /// A FlinkDeployment of the sample job, with checkpoints and savepoints. `more` is YAML that is merged into
    /// its spec.
    [[nodiscard]] QJsonObject deployment(const QString& name, const QString& more = u"{}"_s) const;
    /// What makes Flink quick, and says where its state goes.
    [[nodiscard]] QJsonObject settings() const;
    [[nodiscard]] QString stateFolder() const { return m_world.pods.plane.file(u"state"_s); }

    static QString pathOf(const QString& name, ResourceType type = ResourceType::Deployment);
    QString field(const QString& name, const QString& path, ResourceType type = ResourceType::Deployment);
    /// The cluster's one job that has not ended; empty when there is none, or more.
    JobDetails livingJob(const QString& cluster);
    /// Its running subtasks by vertex, such as "1 1 3 1".
    QString running(const QString& cluster);
    Proof proof(const QString& cluster);
    /// A proof that a completed checkpoint holds.
    Proof checkpointedProof(const QString& cluster);
    /// Deletes every resource, and waits until their pods are gone.
    bool clear();

    Sandbox sandbox{Pace()};

private:
    RealOperator& m_world;
    StatusRecorder m_recorder;
};

} // namespace drey::test
