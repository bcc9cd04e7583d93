#include "core/operation/kubernetes/KubeOperation.h"

namespace drey {

KubeOperation::KubeOperation(const OperationRecord& record) : m_key(record.formerJob), m_job(record.job)
{
    for (const QJsonValue write : record.state["writes"].toArray())
        m_writes.emplace_back(write.toObject());
}

JobId KubeOperation::job() const
{
    const auto known =
        std::ranges::find_if(m_writes, [](const ObjectWrite& write) { return !write.job.isEmpty(); });
    return known != m_writes.end() ? known->job : m_job.isEmpty() ? m_key : m_job;
}

QJsonObject KubeOperation::save() const
{
    QJsonArray writes;
    for (const ObjectWrite& write : m_writes)
        writes << write.save();
    return {{"writes", writes}, {"targets", m_writes.front().goal.rescale.toJson()["targets"]}};
}

QString KubeOperation::ifAbandoned() const
{
    return std::ranges::any_of(m_writes, &ObjectWrite::wasSent)
               ? u"What was written stays, and the operator will act on it."_s
               : u"Nothing was changed."_s;
}

Task<Outcome> KubeOperation::run(OperationContext* context)
{
    QStringList written;
    for (ObjectWrite& write : m_writes) {
        const auto failed = AWAIT(write.send(context));
        if (failed)
            co_return Outcome::failed(
                failed->reason +
                (written.isEmpty() ? QString() : u" Written before it: %1."_s.arg(written.join(", "_L1))));
        written << write.label();
    }
    Outcome all = Outcome::converged({});
    for (ObjectWrite& write : m_writes) {
        const Outcome outcome = AWAIT(write.observe(context));
        all.verdict = outcome.verdict == Verdict::Converged ? all.verdict : outcome.verdict;
        all.reason +=
            u' ' +
            (m_writes.size() > 1 && !outcome.reason.startsWith(write.label()) ? write.label() + ": "_L1
                                                                              : QString()) +
            outcome.reason;
    }
    co_return Outcome{all.verdict, all.reason.trimmed()};
}

} // namespace drey
