#include "core/operation/Recover.h"

#include "core/base/Format.h"

namespace drey {

namespace {

/// Two runs of one job would both write to its sinks.
Task<> checkNoneAlive(Plan* plan, const Survey* survey, PlanInput input)
{
    for (const Run& run : survey->family) {
        Result<std::vector<JobSummary>> listed = survey->listed;
        QString where;
        if (survey->listing(run.job) == nullptr && !run.isOn(input.cluster->profile()) &&
            !run.state.hasEnded()) {
            const ClusterPtr other = input.stores.clusterOf(run.clusterId, run.clusterUrl);
            where = u" at %1"_s.arg(other ? other->profile().name : run.clusterUrl);
            listed = fail(ErrorKind::NotFound, u"Its profile has been removed."_s);
            if (other)
                listed = AWAIT(other->flink().jobs());
            if (!listed && listed.error().kind == ErrorKind::Refused) {
                plan->warn(
                    u"Run %1 was%2, where nothing listens now. Be sure that it is not alive there."_s.arg(
                        run.job.shortText(), where));
                continue;
            }
        }
        if (!listed) {
            plan->block(
                u"Run %1 may still be alive%2. %3"_s.arg(run.job.shortText(), where, listed.error().message));
        } else if (const auto job = std::ranges::find(*listed, run.job, &JobSummary::id);
                   job != listed->end() && !job->state.hasEnded()) {
            plan->block(u"Run %1 of this job is still %2%3. Stop or cancel it first."_s.arg(
                run.job.text(), job->state.name, where));
        }
    }
    const JobSummary* latest = survey->listing(survey->run.job);
    if (!plan->has(Check::Level::Blocker))
        plan->fine(latest != nullptr ? u"The old run is %1."_s.arg(latest->state.name)
                                     : u"The JobManager answers, and does not have the old run."_s);
    for (const JobSummary& job : *survey->listed) {
        if (job.name == survey->run.name && !job.state.hasEnded() &&
            std::ranges::count(survey->family, job.id, &Run::job) == 0)
            plan->warn(u"Job %1 has the same name and is %2. Nothing links it to this one."_s.arg(
                job.id.shortText(), job.state.name));
    }
}

QString describe(const RestorePoint& point)
{
    return point.name() + (point.time ? u", %1 old"_s.arg(formatAge(now() - *point.time)) : QString());
}

void explain(Plan& plan, const Survey& survey, const RestorePoint& point)
{
    const RestorePoint* best = survey.choice();
    if (point.status == RestorePoint::Status::Unusable)
        return plan.block(u"%1 will not restore. %2"_s.arg(point.path, point.reason));
    const QString why = &point == best ? u"It is the newest restore point that is not known to be broken."_s
                                       : u"It is your choice."_s;
    const QString text = u"Restores %1. %2 %3"_s.arg(describe(point), why, point.explanation());
    point.status == RestorePoint::Status::Usable ? plan.fine(text) : plan.warn(text);
    if (best != nullptr && best != &point)
        plan.warn(u"Drey would choose %1."_s.arg(describe(*best)));
    int named = 0;
    for (const RestorePoint* newer = survey.points.data(); &point == best && newer != best && named < 3;
         ++newer, ++named)
        plan.warn(u"Passes over %1. %2"_s.arg(newer->name(),
                                              newer->passedOver.isEmpty() ? newer->reason : newer->passedOver));
    if (point.job != survey.run.job && !survey.run.points.empty() && &point == best)
        plan.warn(u"No point of the last run is left, so all its work is done again."_s);
}

} // namespace

Recover::Recover(const OperationRecord& record)
    : m_former(record.formerJob),
      m_isPrepared(record.state["launch"].isObject()),
      m_nextPoint(record.state["nextPoint"].toString()),
      m_failure(record.state["failure"].toString())
{
    if (m_isPrepared)
        m_launch.emplace(record.state["launch"].toObject());
}

QJsonObject Recover::save() const
{
    return {{"launch", m_launch->save()}, {"nextPoint", m_nextPoint}, {"failure", m_failure}};
}

QString Recover::nextPoint(const OperationRecord& record)
{
    const bool offers = record.kind == kindName && record.verdict == Verdict::Failed &&
                        !record.state["failure"].toString().isEmpty();
    return offers ? record.state["nextPoint"].toString() : QString();
}

QString Recover::ifAbandoned() const
{
    return m_launch->wasRequested() ? u"The new run may exist, with the ID %1."_s.arg(job().text())
                                    : u"No job was started."_s;
}

Task<QString> Recover::choosePoint(Plan* plan, const Survey* survey, ClusterPtr cluster)
{
    const bool isChosen = m_choice.kind != RestoreChoice::Kind::Newest;
    const RestorePoint* point = isChosen ? survey->at(m_choice.path) : survey->choice();
    RestorePoint named = point != nullptr ? *point : RestorePoint::at(m_choice.path, u"you"_s);
    if (m_choice.kind == RestoreChoice::Kind::Path && named.status == RestorePoint::Status::NotChecked) {
        const auto storage = AWAIT(cluster->storage());
        if (storage)
            AWAIT(check(&named, *storage));
    }
    const RestorePoint* next = point != nullptr ? survey->choice(point) : survey->choice();
    m_nextPoint = next != nullptr ? next->path : QString();
    if (m_choice.kind == RestoreChoice::Kind::EmptyState || (!isChosen && point == nullptr)) {
        plan->risksState(((isChosen ? QString() : u"No usable restore point was found. "_s) +
                          "The job would start from empty state. "_L1 + survey->gaps.join(u' '))
                             .trimmed());
        co_return {};
    }
    explain(*plan, *survey, point != nullptr && point->status == named.status ? *point : named);
    if (survey->mayLackNewer) {
        const QString text = "A newer checkpoint may exist. "_L1 + survey->gaps.join(u' ');
        isChosen ? plan->warn(text)
                 : plan->block(u"%1 To use %2 anyway, name it (--from)."_s.arg(text, named.path));
    }
    co_return named.path;
}

Task<Result<Plan>> Recover::plan(PlanInput input)
{
    Plan plan;
    plan.title = title();
    const auto info = AWAIT(input.cluster->flink().info());
    if (!info) {
        plan.block("The old run may still be alive, because the cluster does not answer. "_L1 +
                   info.error().message);
        co_return plan;
    }
    const auto survey = AWAIT(surveyJob(input.cluster, input.stores.runs, m_former));
    CO_TRY(survey);
    CO_TRY(survey->listed);
    if (survey->isUnknown() && m_choice.kind != RestoreChoice::Kind::Path)
        co_return fail(Survey::unknown(m_former));
    plan.jobName = survey->run.name;
    if (!plan.jobName.isEmpty())
        plan.title = u"Recover \"%1\""_s.arg(singleLine(plan.jobName, 100));
    if (const JobId asked = std::exchange(m_former, survey->run.job); asked != m_former)
        plan.warn(u"Run %1 took over from run %2, so it is the one that is recovered."_s.arg(
            m_former.shortText(), asked.shortText()));
    if (const auto why = input.cluster->whyNot(Ability::Submit, *info))
        plan.block(*why);
    AWAIT(checkNoneAlive(&plan, &*survey, input));
    if (plan.has(Check::Level::Blocker))
        co_return plan;

    const QString path = AWAIT(choosePoint(&plan, &*survey, input.cluster));
    m_launch = AWAIT(nextRunOf(survey->run, m_edit, input.stores, *info, &plan));
    m_launch->restoreFrom(path);
    plan.steps = AWAIT(m_launch->plan(&plan, input));
    plan.steps
        << u"Watch until it runs on that state and has completed a checkpoint. If it keeps failing first, cancel it."_s;
    co_return plan;
}

Task<Result<>> Recover::prepare(Stores stores)
{
    const auto prepared = AWAIT(m_launch->prepare(stores));
    m_isPrepared = prepared.has_value();
    co_return prepared;
}

Task<Outcome> Recover::run(OperationContext* context)
{
    if (m_failure.isEmpty()) {
        const Outcome outcome = AWAIT(m_launch->run(context));
        if (outcome.verdict == Verdict::Converged || !m_launch->exists())
            co_return outcome;
        m_failure = outcome.reason;
        AWAIT(context->note(m_failure));
    }
    const auto retired = AWAIT(m_launch->retire(context));
    if (!retired)
        co_return Outcome::failed(
            u"%1 The new run may still be alive. %2"_s.arg(m_failure, retired.error().message));
    co_return Outcome::failed(
        m_nextPoint.isEmpty() ? m_failure : u"%1 The next restore point is %2."_s.arg(m_failure, m_nextPoint));
}

} // namespace drey
