#include "core/operation/Dispose.h"

#include "core/base/Format.h"
#include "core/base/Redaction.h"
#include "core/recovery/Survey.h"

namespace drey {

namespace {

constexpr int mostRequests = 3;
constexpr size_t mostJobsAsked = 200;

} // namespace

Dispose::Dispose(const QString& path) : m_path(canonicalStatePath(maskSecrets(path))) {}

Dispose::Dispose(const OperationRecord& record)
    : m_path(record.state["path"].toString()),
      m_job(record.job),
      m_trigger(record.state["trigger"].toString()),
      m_requests(record.state["requests"].toInt())
{}

QJsonObject Dispose::save() const
{
    return {{"path", m_path}, {"trigger", m_trigger}, {"requests", m_requests}};
}

QString Dispose::title() const
{
    return "Dispose of "_L1 + singleLine(StatePath(m_path).name(), 100);
}

QString Dispose::ifAbandoned() const
{
    return m_requests > 0 ? u"The savepoint may have been deleted."_s : u"Nothing was changed."_s;
}

Task<Result<>> Dispose::checkNeeds(Plan* plan, PlanInput input)
{
    const StatePath path(m_path);
    auto jobs = AWAIT(input.cluster->flink().jobs());
    CO_TRY(jobs);
    std::erase_if(*jobs, [](const JobSummary& job) { return job.state.hasEnded(); });
    jobs->resize(std::min(jobs->size(), mostJobsAsked));
    const auto runs = AWAIT(input.stores.runs->all());
    CO_TRY(runs);
    const Lineage lineage(*runs, input.cluster->profile());
    for (const JobSummary& job : *jobs) {
        const auto stats = AWAIT(input.cluster->flink().checkpoints(job.id));
        CO_TRY(stats);
        const Run* run = lineage.find(job.id);
        const QString origin = stats->restored  ? stats->restored->path
                               : run != nullptr ? run->origin
                                                : QString();
        if (!stats->latestCompleted && StatePath(canonicalStatePath(origin)).isSameAs(path))
            plan->risksState(
                u"\"%1\" started from it and has no checkpoint of its own yet, so it needs it for every restart."_s
                    .arg(singleLine(job.name, 100)));
    }
    m_job = lineage.writerOf(m_path);
    if (m_job.isEmpty()) {
        plan->warn(u"Drey does not know which job wrote it, so it cannot say whether an ended job needs it."_s);
        co_return {};
    }
    const auto survey = AWAIT(surveyJob(input.cluster, input.stores.runs, m_job));
    CO_TRY(survey);
    plan->jobName = survey->run.name;
    if (survey->choice() != nullptr && survey->choice() == survey->at(m_path))
        plan->risksState(u"It is the newest restore point of \"%1\", which a recovery would start from."_s.arg(
            singleLine(survey->run.name, 100)));
    else if (!plan->has(Check::Level::StateLoss))
        plan->fine(u"\"%1\" would not be recovered from it."_s.arg(singleLine(survey->run.name, 100)));
    co_return {};
}

Task<Result<Plan>> Dispose::plan(PlanInput input)
{
    Plan plan;
    plan.title = title();
    plan.steps << u"Have Flink on %1 delete %2 with its files. This cannot be undone."_s.arg(
        input.cluster->profile().name, m_path);
    const auto info = AWAIT(input.cluster->flink().info());
    CO_TRY(info);
    const auto storage = AWAIT(input.cluster->storage());
    CO_TRY(storage);
    RestorePoint point = RestorePoint::at(m_path, {});
    AWAIT(check(&point, *storage));
    if (const auto why = input.cluster->whyNot(Ability::Snapshot, *info))
        plan.block(*why);
    else if (!point.isSavepoint)
        plan.block(
            u"%1 is not a savepoint. A checkpoint may share its files with others, so Drey does not delete one."_s
                .arg(m_path));
    if (plan.has(Check::Level::Blocker))
        co_return plan;
    const auto checked = AWAIT(checkNeeds(&plan, input));
    CO_TRY(checked);
    co_return plan;
}

Task<Outcome> Dispose::run(OperationContext* context)
{
    while (true) {
        if (m_trigger.isEmpty()) {
            if (m_requests++ == mostRequests)
                co_return Outcome::failed(u"No request was confirmed. The savepoint may have been deleted."_s);
            const auto allowed = AWAIT(context->beforeWrite("Asking Flink to delete "_L1 + m_path));
            Result<QString> trigger = allowed.map([] { return QString(); });
            if (trigger)
                trigger = AWAIT(context->flink().disposeSavepoint(m_path));
            if (!trigger && !trigger.error().leavesOutcomeUnknown())
                co_return Outcome::failed("The savepoint was not deleted. "_L1 + trigger.error().message);
            m_trigger = trigger.value_or(QString());
            AWAIT(context->waitFor(trigger ? Progress{u"Deleting"_s}
                                           : Progress{u"Outcome unknown"_s, trigger.error().message}));
            continue;
        }
        const auto result = AWAIT(context->flink().disposalResult(m_trigger));
        if (result && result->isDone) {
            // Asking again is harmless, and then fails because the first request did its work.
            if (result->failure.isEmpty() ||
                (m_requests > 1 && result->failure.contains("FileNotFoundException"_L1)))
                co_return AWAIT(conclude(context));
            co_return Outcome::failed("The savepoint was not deleted. "_L1 + result->failure);
        }
        if (!result && result.error().kind == ErrorKind::NotFound)
            m_trigger.clear();
        AWAIT(context->waitFor(result
                                   ? Progress{u"Deleting"_s}
                                   : Progress{u"Waiting for the cluster to answer"_s, result.error().message}));
    }
}

Task<Outcome> Dispose::conclude(OperationContext* context)
{
    const auto storage = AWAIT(context->cluster()->storage());
    Result<StorageEntry> left = storage.map([](const StoragePtr&) { return StorageEntry(); });
    if (storage)
        left = AWAIT((*storage)->stat(StatePath(m_path + "/_metadata"_L1)));
    if (left)
        co_return Outcome::failed(
            u"Flink reports the savepoint as deleted, but its _metadata is still there."_s);
    if (!m_job.isEmpty()) {
        Run news = Run::of(m_job, context->cluster()->profile());
        news.learn(Checkpoint{0, Checkpoint::Status::Completed, true, true, {}, {}, {}, m_path, {}});
        AWAIT(context->stores().runs->remember({news}));
    }
    co_return Outcome::converged(
        left.error().kind == ErrorKind::NotFound
            ? u"The savepoint is gone."_s
            : u"Flink reports the savepoint as deleted. Drey cannot see the storage."_s);
}

} // namespace drey
