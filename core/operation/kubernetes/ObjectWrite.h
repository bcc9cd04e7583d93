#pragma once

#include "core/operation/SpecDiff.h"
#include "core/operation/kubernetes/Goal.h"

namespace drey {

/// One write to a Kubernetes object, and the watch until its goal is seen.
///
/// The request may hold secrets, so the journal gets only digests of the object before and after it. By those a
/// later Drey can tell whether it went through, though it cannot send it again.
class ObjectWrite
{
public:
    enum class Method { Patch, Apply, Create, Delete };

    /// `present` is the object as the plan saw it; empty when there is none.
    ObjectWrite(Method method, KubeKind kind, QString space, QString name, QJsonObject body,
                const QJsonObject& present);
    explicit ObjectWrite(const QJsonObject& saved);

    /// Has the server check the write without storing it, and gives the object as it would be.
    Task<Result<QJsonObject>> rehearse(KubeClient* client);
    /// Tells the plan what the operator will do, and sets the goal to match.
    Task<SpecDiff> foresee(Plan* plan, PlanInput input, FlinkResource old, FlinkResource next);
    void forceConflicts() { m_forces = true; }

    /// Gives an outcome only if the write has failed.
    Task<std::optional<Outcome>> send(OperationContext* context);
    Task<Outcome> observe(OperationContext* context);

    [[nodiscard]] QString label() const;
    [[nodiscard]] bool wasSent() const { return m_requests > 0; }
    [[nodiscard]] QJsonObject save() const;

    Goal goal;
    /// As last seen.
    JobId job;
    QString savepoint;

private:
    [[nodiscard]] KubeRequest request(const QString& version, bool isRehearsal) const;
    [[nodiscard]] bool isUndoneIn(const FlinkResource& resource) const;
    /// None when the object does not exist.
    Task<std::optional<QJsonObject>> look(OperationContext* context);
    Task<Finding> askFlink(OperationContext* context, FlinkResource resource, QString operatorsWord);

    Method m_method;
    KubeKind m_kind;
    QString m_space;
    QString m_name;
    std::optional<QJsonObject> m_body;
    bool m_forces = false;
    QString m_before;
    QString m_after;
    QString m_specBefore;
    /// These two are not journalled, so after a restart only an undoing of the whole spec is noticed.
    std::optional<FlinkResource> m_written;
    std::vector<SpecDiff::Field> m_changed;
    std::optional<Instant> m_watchedStart; ///< Of the tasks that were seen up at an earlier look.
    int m_requests = 0;
    bool m_isAccepted = false;
    qint64 m_generation = 0;
};

} // namespace drey
