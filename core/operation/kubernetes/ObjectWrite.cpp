#include "core/operation/kubernetes/ObjectWrite.h"

#include "core/base/Format.h"
#include "core/base/Redaction.h"
#include "core/kube/Json.h"
#include "core/operation/RescaleChecks.h"
#include "core/platform/KubeSite.h"

#include <QCryptographicHash>
#include <QJsonArray>
#include <QJsonDocument>

namespace drey {

namespace {

constexpr int mostRequests = 6;
const StoredNames<ObjectWrite::Method> methodNames{"patch apply create delete"};

QString digestOf(const QJsonObject& json)
{
    return QString::fromLatin1(
        QCryptographicHash::hash(QJsonDocument(json).toJson(QJsonDocument::Compact), QCryptographicHash::Sha256)
            .toHex());
}

/// What users write of an object, without what the server and the operator do.
QString contentDigest(QJsonObject object)
{
    const QJsonValue metadata = object.take("metadata"_L1);
    object.remove("status"_L1);
    return object.isEmpty() ? QString()
                            : digestOf({{"object", object},
                                        {"labels", metadata["labels"].toObject()},
                                        {"annotations", metadata["annotations"].toObject()}});
}

KubeSite& siteOf(const OperationContext* context)
{
    return *context->cluster()->platform().site();
}

} // namespace

ObjectWrite::ObjectWrite(Method method, KubeKind kind, QString space, QString name, QJsonObject body,
                         const QJsonObject& present)
    : m_method(method),
      m_kind(std::move(kind)),
      m_space(std::move(space)),
      m_name(std::move(name)),
      m_body(std::move(body)),
      m_before(contentDigest(present)),
      m_specBefore(digestOf(present["spec"].toObject()))
{}

ObjectWrite::ObjectWrite(const QJsonObject& saved)
    : goal(Goal::fromJson(saved["goal"].toObject())),
      job(JobId::orEmpty(saved["job"].toString())),
      savepoint(saved["savepoint"].toString()),
      m_method(methodNames.read(saved["method"])),
      m_kind{saved["apiVersion"].toString(), saved["plural"].toString()},
      m_space(saved["namespace"].toString()),
      m_name(saved["name"].toString()),
      m_before(saved["before"].toString()),
      m_after(saved["after"].toString()),
      m_specBefore(saved["specBefore"].toString()),
      m_requests(saved["requests"].toInt()),
      m_isAccepted(saved["isAccepted"].toBool()),
      m_generation(saved["generation"].toInteger())
{}

QJsonObject ObjectWrite::save() const
{
    return {{"goal", goal.toJson()},
            {"job", job.text()},
            {"savepoint", savepoint},
            {"method", methodNames.of(m_method)},
            {"apiVersion", m_kind.apiVersion},
            {"plural", m_kind.plural},
            {"namespace", m_space},
            {"name", m_name},
            {"before", m_before},
            {"after", m_after},
            {"specBefore", m_specBefore},
            {"requests", m_requests},
            {"isAccepted", m_isAccepted},
            {"generation", m_generation}};
}

QString ObjectWrite::label() const
{
    return m_kind.plural + u'/' + m_name;
}

KubeRequest ObjectWrite::request(const QString& version, bool isRehearsal) const
{
    const QString path = m_kind.path(m_space, m_name);
    if (m_method == Method::Delete) {
        QJsonObject options{
            {"preconditions", version.isEmpty() ? QJsonObject() : QJsonObject{{"resourceVersion", version}}}};
        if (isRehearsal)
            options["dryRun"] = QJsonArray{"All"};
        return {"DELETE", path, options};
    }
    QJsonObject body = *m_body;
    if (!version.isEmpty())
        addToPatch(body, nested({u"metadata"_s, u"resourceVersion"_s}, version));
    if (m_method == Method::Create)
        return KubeRequest::create(m_kind.path(m_space), body, isRehearsal);
    if (m_method == Method::Apply)
        return {"PATCH",
                path + KubeRequest::writeQuery(isRehearsal) + (m_forces ? u"&force=true"_s : QString()), body,
                "application/apply-patch+yaml"};
    return KubeRequest::mergePatch(path, body, isRehearsal);
}

Task<Result<QJsonObject>> ObjectWrite::rehearse(KubeClient* client)
{
    auto result = AWAIT(client->send(request({}, true)));
    if (result && m_method != Method::Delete)
        m_after = contentDigest(*result);
    co_return result;
}

Task<SpecDiff> ObjectWrite::foresee(Plan* plan, PlanInput input, FlinkResource old, FlinkResource next)
{
    KubeSite& site = *input.cluster->platform().site();
    const SpecDiff diff = diffSpecs(
        old, next, old.ref.type == ResourceType::SessionJob ? site.findCluster(m_space, old.cluster) : nullptr);
    for (const SpecDiff::Field& field : diff.fields)
        plan->changes << field.text();
    if (!diff.rejection.isEmpty())
        plan->block("operator-rejects", diff.rejection);
    if (!diff.stateLoss.isEmpty())
        plan->risksState("state-discarded", diff.stateLoss);
    if (!diff.safeMode.isEmpty())
        plan->saferWay = u"Keep the state: set upgradeMode to %1"_s.arg(diff.safeMode);
    for (const QString& condition : diff.unmet)
        plan->warn("not-in-place", "It cannot scale in place. "_L1 + condition);
    for (const QString& warning : diff.warnings)
        plan->warn("operator-warning", warning);
    if (const QString manager = old.managerOf(patchBetween(old.patchOf(old.spec()), next.patchOf(next.spec())));
        !manager.isEmpty() && !diff.fields.empty())
        plan->warn(
            "managed-elsewhere",
            u"%1 manages this resource, and may undo the change, which can restart the job again. Put the patch into Git too."_s
                .arg(manager));
    plan->steps << diff.effect;
    // A rescale has checked its own targets.
    if (const Parallelisms overrides = overridesIn(next.settings());
        goal.rescale.targets.empty() && !old.job.isEmpty() && overrides != overridesIn(old.settings())) {
        const ClusterPtr cluster =
            input.stores.clusterOf(input.cluster->profile().clusterIdIn(m_space, old.cluster));
        const auto running = AWAIT(cluster->flink().job(old.job));
        if (running)
            checkForwardEdges(*plan, *running, overrides);
        else
            plan->warn("forward-edge", "Drey did not check whether the overrides part a FORWARD edge. "_L1 +
                                           running.error().message);
    }

    m_written = next;
    m_changed = diff.fields;
    goal.troubleBefore = troubleOf(old);
    job = old.job;
    if (goal.kind != Goal::Kind::Stored)
        co_return diff;
    goal.statusValue = diff.change > SpecDiff::Change::Ignore
                           ? textAt(old.object, u"status.revision.nextRevision"_s)
                           : QString();
    const bool suspends = next.isSuspended && next.ref.type != ResourceType::Spotify;
    goal.kind = diff.change <= SpecDiff::Change::Ignore && goal.rescale.targets.empty() ? Goal::Kind::Reconciled
                : suspends                                                              ? Goal::Kind::Suspended
                                                                                        : Goal::Kind::Running;
    if (goal.kind == Goal::Kind::Running && diff.change >= SpecDiff::Change::Upgrade && !old.job.isEmpty()) {
        const ClusterPtr cluster =
            input.stores.clusterOf(input.cluster->profile().clusterIdIn(m_space, old.cluster));
        const auto before = AWAIT(cluster->flink().job(old.job));
        goal.runningAfter = before ? before->runningSince : std::nullopt;
    }
    co_return diff;
}

bool ObjectWrite::isUndoneIn(const FlinkResource& resource) const
{
    if (digestOf(resource.object["spec"].toObject()) == m_specBefore)
        return true;
    if (!m_written)
        return false;
    // Argo CD takes back the fields that it owns, and leaves those that were added.
    const SpecDiff since = diffSpecs(*m_written, resource);
    return std::ranges::any_of(m_changed, [&](const SpecDiff::Field& ours) {
        const auto theirs = std::ranges::find(since.fields, ours.path, &SpecDiff::Field::path);
        return ours.change > SpecDiff::Change::Ignore && theirs != since.fields.end() &&
               theirs->now == ours.old;
    });
}

Task<std::optional<QJsonObject>> ObjectWrite::look(OperationContext* context)
{
    while (true) {
        const auto object = AWAIT(siteOf(context).client()->get(m_kind.path(m_space, m_name)));
        if (object || object.error().kind == ErrorKind::NotFound)
            co_return object ? std::optional(*object) : std::nullopt;
        AWAIT(context->waitFor({u"Waiting for the API server to answer"_s, object.error().message}));
    }
}

Task<std::optional<Outcome>> ObjectWrite::send(OperationContext* context)
{
    while (!m_isAccepted) {
        const auto present = AWAIT(look(context));
        const QJsonObject object = present.value_or(QJsonObject());
        const QString content = contentDigest(object);
        Result<QJsonObject> stored = object;
        const bool isDone = m_method == Method::Delete
                                ? !present || object["metadata"]["deletionTimestamp"].isString()
                                : content == m_after;
        if (!isDone) {
            if (content != m_before)
                co_return Outcome::failed(
                    u"Conflict: %1 has changed since the plan was made, and Drey does not write over that. Plan again."_s
                        .arg(label()));
            if (!m_body || m_requests == mostRequests)
                co_return Outcome::failed(
                    u"%1 is as it was: the write was cut off or did not get through. Ask again."_s.arg(
                        label()));
            ++m_requests;
            const auto allowed = AWAIT(
                context->beforeWrite((m_method == Method::Delete ? "Deleting "_L1 : "Writing "_L1) + label()));
            if (!allowed)
                co_return Outcome::failed(allowed.error().message);
            stored = AWAIT(siteOf(context).client()->send(
                request(object["metadata"]["resourceVersion"].toString(), false)));
        }
        // The operator's every change of the status is a conflict too. The next look tells the two apart.
        const bool isStale = !stored && stored.error().kind == ErrorKind::Conflict &&
                             !stored.error().message.startsWith("Apply failed"_L1);
        if (!stored && !isStale && !stored.error().leavesOutcomeUnknown())
            co_return Outcome::failed(u"%1 was not changed. %2"_s.arg(label(), stored.error().message));
        if (!stored && !isStale)
            AWAIT(context->waitFor({u"Outcome unknown"_s, stored.error().message}));
        m_isAccepted = stored.has_value();
        m_generation = valueAt(stored.value_or(QJsonObject()), u"metadata.generation"_s).toInteger();
        if (m_isAccepted && m_method != Method::Delete)
            AWAIT(context->note(m_generation > 0
                                    ? u"%1 is at generation %2"_s.arg(label(), QString::number(m_generation))
                                    : label() + " is stored"_L1));
    }
    co_return std::nullopt;
}

Task<Finding> ObjectWrite::askFlink(OperationContext* context, FlinkResource resource, QString operatorsWord)
{
    const ClusterPtr cluster =
        context->stores().clusterOf(context->cluster()->profile().clusterIdIn(m_space, resource.cluster));
    const JobId named = AWAIT(siteOf(context).jobOf(resource));
    if (!cluster || named.isEmpty())
        co_return Finding{std::nullopt, {u"Waiting for the operator to name the job"_s}};
    job = named;
    const auto details = AWAIT(cluster->flink().job(job));
    if (!details && details.error().kind == ErrorKind::Forbidden && goal.rescale.targets.empty() &&
        resource.jobState == "RUNNING"_L1)
        co_return Finding{Outcome::converged(
            u"%1 Only the operator says that the job runs. %2"_s.arg(operatorsWord, details.error().message))};
    if (!details)
        co_return Finding{std::nullopt, {u"Waiting for Flink to show the job"_s, details.error().message}};
    Result<CheckpointStats> stats;
    if (details->isFullyUp() && goal.rescale.targets.empty())
        stats = AWAIT(cluster->flink().checkpoints(job));
    if (!stats)
        co_return Finding{std::nullopt, {u"Waiting for Flink to show the job"_s, stats.error().message}};
    Finding finding = judgeJob(goal, *details, *stats);
    // A new run can die right after its tasks have opened.
    if (details->isFullyUp() && goal.rescale.targets.empty() && finding.outcome &&
        finding.outcome->verdict == Verdict::Converged && m_watchedStart != details->runningSince) {
        m_watchedStart = details->runningSince;
        const auto info = AWAIT(cluster->flink().info());
        AWAIT(delay(context->pace().settle + info.value_or(ClusterInfo()).refreshInterval));
        co_return Finding{std::nullopt, {u"Watching that the tasks keep running"_s}};
    }
    if (details->state.isFailed() || details->state.isRestarting()) {
        const auto failures = AWAIT(cluster->flink().exceptions(job, details->state));
        const QString cause =
            failures && !failures->empty() ? u' ' + sentence(failures->front().rootCause) : QString();
        (finding.outcome ? finding.outcome->reason : finding.progress.detail) += cause;
    }
    if (finding.outcome)
        finding.outcome->reason.prepend(operatorsWord + u' ');
    co_return finding;
}

Task<Outcome> ObjectWrite::observe(OperationContext* context)
{
    while (goal.kind != Goal::Kind::Stored) {
        const auto object = AWAIT(look(context));
        if (!object)
            co_return Outcome{goal.kind == Goal::Kind::Deleted ? Verdict::Converged : Verdict::Failed,
                              label() + " is gone."_L1};
        if (goal.kind == Goal::Kind::Deleted) {
            AWAIT(context->waitFor({u"Waiting for the operator to clean up"_s}));
            continue;
        }
        const FlinkResource resource(resourceTypeOf(*object).value_or(ResourceType::Native), *object);
        if (resource.generation > m_generation) {
            m_generation = resource.generation;
            if (isUndoneIn(resource))
                co_return Outcome::failed(
                    u"Generation %1 has undone the change. Something else manages this resource."_s.arg(
                        m_generation));
            AWAIT(context->note(
                u"Someone has changed the spec meanwhile, to generation %1. Drey follows that"_s.arg(
                    m_generation)));
        }
        Finding finding = judgeStatus(goal, resource);
        const bool isDeployed = finding.outcome && finding.outcome->verdict == Verdict::Converged;
        if (isDeployed && goal.kind == Goal::Kind::Running && resource.hasJob)
            finding = AWAIT(askFlink(context, resource, finding.outcome->reason));
        if (isDeployed && goal.kind != Goal::Kind::Reconciled)
            savepoint = maskSecrets(goal.kind == Goal::Kind::Running ? goal.restorePath : resource.savepoint);
        if (finding.outcome)
            co_return Outcome{finding.outcome->verdict, maskSecrets(finding.outcome->reason)};
        AWAIT(context->waitFor(finding.progress));
    }
    co_return Outcome::converged(label() + " is stored."_L1);
}

} // namespace drey
