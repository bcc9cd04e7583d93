#include "core/operation/kubernetes/ResourceChange.h"

#include "core/base/Format.h"
#include "core/base/Redaction.h"
#include "core/kube/Json.h"
#include "core/kube/Yaml.h"
#include "core/operation/RescaleChecks.h"
#include "core/operation/StateCheck.h"
#include "core/operation/kubernetes/Patches.h"
#include "core/platform/KubeSite.h"

#include <QJsonArray>

namespace drey {

namespace {

using enum Intent::Kind;

/// By what the operator has done. The spec only says what was asked for, and the savepoint may be an old one.
bool isSavedAndStopped(const FlinkResource& resource)
{
    if (!resource.isSuspended || resource.savepoint.isEmpty())
        return false;
    if (resource.ref.type == ResourceType::Spotify)
        return valueAt(resource.object, u"status.components.job.finalSavepoint"_s).toBool();
    const QJsonObject done = resource.reconciledSpec();
    return textAt(done, u"job.state"_s) == "suspended"_L1 &&
           textAt(done, u"job.upgradeMode"_s) == "savepoint"_L1;
}

void warnOfDeletion(Plan& plan, const FlinkResource& resource)
{
    if (resource.ref.type == ResourceType::Snapshot) {
        if (valueAt(resource.spec(), u"savepoint"_s).isObject() &&
            valueAt(resource.spec(), u"savepoint.disposeOnDelete"_s).toBool(true))
            plan.risksState(
                "savepoint-deleted",
                u"The savepoint %1 is deleted with this object, because disposeOnDelete is on."_s.arg(
                    resource.savepoint));
    } else if (resource.settings().value(u"kubernetes.operator.job.savepoint-on-deletion"_s) == "true"_L1) {
        plan.fine("savepoint-first", u"The operator takes a savepoint first."_s);
    } else if (isSavedAndStopped(resource)) {
        plan.warn("savepoint-path",
                  u"The job's last state is %1. Note the path: it goes with the resource's status."_s.arg(
                      resource.savepoint));
    } else {
        plan.risksState("ends-without-savepoint",
                        resource.hasJob
                            ? u"The job ends with no savepoint. Stop it with one first to keep its state."_s
                            : u"Every job on this cluster ends with no savepoint."_s);
    }
}

QString whatIsWatched(const Goal& goal)
{
    if (goal.kind == Goal::Kind::Running)
        return goal.rescale.targets.empty()
                   ? u"Follow the operator, and then Flink itself until the job runs."_s
                   : u"Follow the operator, and then Flink itself until the vertices show their targets."_s;
    return goal.kind == Goal::Kind::Deleted ? u"Wait until the resource is gone."_s
                                            : u"Follow the operator until it is done."_s;
}

} // namespace

ResourceChange::ResourceChange(const FlinkResource* owner, Intent intent) : m_intent(std::move(intent))
{
    m_job = owner != nullptr && !owner->job.isEmpty() ? owner->job : m_intent.job;
    if (owner != nullptr) {
        m_ref = owner->ref;
        m_key = owner->key;
    }
}

QString ResourceChange::title() const
{
    static const QStringList verbs =
        u"Checkpoint of,Savepoint of,Stop,Rescale,Cancel,Recover,Upgrade,Restart,Suspend,Resume,Delete,Edit"_s
            .split(u',');
    return verbs.at(static_cast<int>(m_intent.kind)) + u' ' +
           (m_ref ? u"%1 %2"_s.arg(nameOf(m_ref->type), m_ref->name) : "job "_L1 + m_job.shortText());
}

JobSpec ResourceChange::editedJob(const FlinkResource& resource) const
{
    JobSpec spec = resource.jobSpec();
    spec.jar.clear();
    if (m_intent.edit)
        m_intent.edit(spec);
    return spec;
}

Task<Result<QJsonObject>> ResourceChange::rescaling(Plan* plan, PlanInput input, FlinkResource resource,
                                                    Goal* goal)
{
    const auto job = AWAIT(input.cluster->flink().job(m_job));
    CO_TRY(job);
    for (const Vertex& vertex : job->vertices) {
        const int wanted = m_intent.targets.value(vertex.id);
        if (wanted > 0)
            goal->rescale.targets.push_back(
                {vertex.id, vertex.name, vertex.parallelism, wanted, vertex.tasksUp()});
        if (vertex.maxParallelism > 0 && wanted > vertex.maxParallelism)
            plan->block("max-parallelism", u"\"%1\" cannot run at %2: its max parallelism is %3."_s.arg(
                                               singleLine(vertex.name, 60), QString::number(wanted),
                                               QString::number(*vertex.maxParallelism)));
    }
    if (goal->rescale.targets.empty())
        co_return fail(ErrorKind::BadInput, u"Set a new parallelism for at least one vertex."_s);
    plan->title += ": "_L1 + goal->rescale.describeChange();
    const auto stats = AWAIT(input.cluster->flink().checkpoints(m_job));
    CO_TRY(stats);
    if (!stats->latestCompleted && !stats->restored)
        plan->risksState(
            "no-checkpoint",
            u"The job has no completed checkpoint, so the restart may begin from empty state. Wait for a checkpoint."_s);
    else if (const auto work = workSinceCheckpoint(*job, *stats); work > input.cluster->pace().oldCheckpoint)
        m_repeatedWork = work;
    checkForwardEdges(*plan, *job, goal->rescale.wanted());
    const FlinkResource* host =
        input.cluster->platform().site()->findCluster(resource.ref.space, resource.cluster);
    co_return patches::rescale(
        *plan, resource, resource.ref.type == ResourceType::SessionJob && host != nullptr ? *host : resource,
        *job, goal->rescale);
}

Task<Result<QJsonObject>> ResourceChange::recovering(Plan* plan, PlanInput input, FlinkResource resource,
                                                     Goal* goal)
{
    const auto survey = AWAIT(surveyJob(input.cluster, input.stores.runs, m_job));
    CO_TRY(survey);
    const ChosenPoint point = AWAIT(choosePoint(plan, &*survey, input.cluster, m_intent.choice));
    const JobSummary* listed = survey->listing(survey->run.job);
    if (listed != nullptr ? listed->state.isRunning() : resource.jobState == "RUNNING"_L1)
        plan->risksState(
            "job-still-running",
            u"The job still runs. The operator cancels it without saving, so all since the restore point is discarded."_s);
    goal->restorePath = point.path;
    goal->needsCheckpoint =
        !point.path.isEmpty() && resource.settings().contains(u"execution.checkpointing.interval"_s);
    QJsonObject patch = patches::upgrade(*plan, resource, editedJob(resource));
    addToPatch(patch, patches::redeploy(*plan, resource, point.path));
    co_return patch;
}

QJsonObject ResourceChange::snapshotByNonce(Plan& plan, const FlinkResource& resource, Goal& goal) const
{
    const bool isSavepoint = m_intent.kind == Savepoint;
    QString field = isSavepoint ? u"savepointTriggerNonce"_s : u"checkpointTriggerNonce"_s;
    qint64 nonce = patches::nextNonce(resource, "job."_L1 + field);
    goal.statusField = isSavepoint ? u"status.jobStatus.savepointInfo.lastSavepoint.triggerNonce"_s
                                   : u"status.jobStatus.checkpointInfo.lastCheckpoint.triggerNonce"_s;
    if (resource.ref.type == ResourceType::Spotify) {
        field = u"savepointGeneration"_s;
        goal.statusField = u"status.components.job.savepointGeneration"_s;
        nonce = valueAt(resource.object, goal.statusField).toInteger() + 1;
        if (textAt(resource.spec(), u"job.savepointsDir"_s).isEmpty())
            plan.block("savepoint-folder",
                       u"The Spotify operator needs job.savepointsDir to take a savepoint."_s);
    }
    if (!m_intent.folder.isEmpty())
        plan.block("savepoint-folder",
                   u"This operator writes to the resource's own savepoint folder. Leave the folder out."_s);
    goal.kind = Goal::Kind::Snapshot;
    goal.statusValue = QString::number(nonce);
    return nested({u"job"_s, field}, nonce);
}

Task<Result<QJsonObject>> ResourceChange::patchFor(Plan* plan, PlanInput input, FlinkResource resource,
                                                   Goal* goal)
{
    const Intent::Kind kind = m_intent.kind;
    if (kind == Rescale)
        co_return AWAIT(rescaling(plan, input, resource, goal));
    if (kind == Recover)
        co_return AWAIT(recovering(plan, input, resource, goal));
    if (kind == Restart)
        co_return QJsonObject{{"restartNonce", patches::nextNonce(resource, u"restartNonce"_s)}};
    if (kind == Upgrade && (m_intent.fromCheckpoint || m_intent.rollback))
        plan->block(
            "not-supported",
            u"The operator decides where an upgrade starts and how it is rolled back. To go on from a checkpoint, set the resource's upgradeMode to last-state."_s);
    if (kind == Upgrade)
        co_return patches::upgrade(*plan, resource, editedJob(resource));
    if (kind == Intent::Kind::Checkpoint || kind == Savepoint)
        co_return snapshotByNonce(*plan, resource, *goal);
    if (!m_intent.folder.isEmpty())
        plan->block("savepoint-folder",
                    u"The operator writes to the resource's own savepoint folder. Leave the folder out."_s);
    QJsonObject job{{"state", kind == Resume ? "running" : "suspended"}};
    if (kind == Stop)
        job["upgradeMode"] = u"savepoint"_s;
    if (kind == Cancel)
        plan->warn("suspends-instead",
                   u"The operator would start a cancelled job again, so Drey suspends it instead."_s);
    co_return QJsonObject{{"job", job}};
}

std::optional<ObjectWrite> ResourceChange::otherWrite(Plan& plan, KubeSite& site,
                                                      const FlinkResource& resource) const
{
    const ResourceRef& ref = resource.ref;
    const Intent::Kind kind = m_intent.kind;
    std::optional<ObjectWrite> write;
    if (kind == Delete) {
        warnOfDeletion(plan, resource);
        if (ref.type == ResourceType::Native)
            plan.warn(
                "ha-leftovers",
                u"Its high-availability ConfigMaps, if it has any, stay. The next launch under this ID asks about them."_s);
        plan.steps << u"Delete %1 %2 in the namespace %3."_s.arg(nameOf(ref.type), ref.name, ref.space);
        write
            .emplace(ObjectWrite::Method::Delete, kindOf(ref.type), ref.space, ref.name, QJsonObject(),
                     resource.object)
            .goal.kind = Goal::Kind::Deleted;
    } else if (ref.type == ResourceType::Spotify && (kind == Stop || kind == Cancel)) {
        if (textAt(resource.spec(), u"job.savepointsDir"_s).isEmpty())
            plan.risksState("ends-without-savepoint",
                            u"The job ends with no savepoint, because job.savepointsDir is not set."_s);
        if (JobState{resource.jobState}.hasEnded())
            plan.block("job-ended", u"The job has already ended."_s);
        plan.steps
            << u"Ask the operator to cancel the job, by its control annotation. It takes a savepoint first if it can, and by default removes the cluster."_s;
        write.emplace(
            ObjectWrite::Method::Patch, kindOf(ref.type), ref.space, ref.name,
            nested({u"metadata"_s, u"annotations"_s, u"flinkclusters.flinkoperator.k8s.io/user-control"_s},
                   u"job-cancel"_s),
            resource.object);
        write->goal = {.kind = Goal::Kind::Suspended, .troubleBefore = troubleOf(resource)};
        if (!textAt(resource.spec(), u"job.savepointsDir"_s).isEmpty()) {
            write->goal.statusField = u"status.components.job.savepointLocation"_s;
            write->goal.statusValue = maskSecrets(resource.savepoint);
        }
    } else if ((kind == Savepoint || kind == Intent::Kind::Checkpoint) && ref.type != ResourceType::Spotify &&
               site.serves(ResourceType::Snapshot)) {
        // By default, deleting the object would delete the savepoint, and failures would be tried again for
        // ever.
        const bool isBlueGreen = ref.type == ResourceType::BlueGreen;
        QJsonObject spec{
            {"backoffLimit", 2},
            {"jobReference", QJsonObject{{"kind", nameOf(isBlueGreen ? ResourceType::Deployment : ref.type)},
                                         {"name", isBlueGreen ? resource.cluster : ref.name}}}};
        QJsonObject savepoint{{"disposeOnDelete", false}};
        if (!m_intent.folder.isEmpty())
            savepoint["path"] = m_intent.folder;
        spec[kind == Savepoint ? "savepoint"_L1 : "checkpoint"_L1] =
            kind == Savepoint ? savepoint : QJsonObject();
        const QString name = u"%1-drey-%2"_s.arg(ref.name, randomId().left(8));
        const KubeKind snapshots = kindOf(ResourceType::Snapshot);
        plan.steps << u"Create a FlinkStateSnapshot. The operator takes it, and it outlives that object."_s;
        write.emplace(ObjectWrite::Method::Create, snapshots, ref.space, name,
                      QJsonObject{{"apiVersion", snapshots.apiVersion},
                                  {"kind", nameOf(ResourceType::Snapshot)},
                                  {"metadata", QJsonObject{{"name", name}}},
                                  {"spec", spec}},
                      QJsonObject());
        write->goal = {Goal::Kind::Snapshot, u"status.state"_s, u"COMPLETED"_s};
    }
    return write;
}

Task<Result<>> ResourceChange::planPatch(Plan* plan, PlanInput input, FlinkResource resource)
{
    Goal goal;
    QJsonObject patch;
    if (m_intent.kind == Edit) {
        if (FlinkResource(resource.ref.type, m_intent.opened).spec() != resource.spec())
            plan->block(
                "spec-conflict",
                u"Conflict: the spec has changed since you opened it, and is now at generation %1. Copy your edits, and open it again."_s
                    .arg(resource.generation));
        patch = patchBetween(m_intent.opened, m_intent.edited);
    } else {
        const auto specPatch = AWAIT(patchFor(plan, input, resource, &goal));
        CO_TRY(specPatch);
        patch = resource.patchOf(*specPatch);
    }
    const auto patched = [&] { return FlinkResource(resource.ref.type, mergePatch(resource.object, patch)); };
    KubeSite& site = *input.cluster->platform().site();
    const FlinkResource* host = resource.ref.type == ResourceType::SessionJob
                                    ? site.findCluster(resource.ref.space, resource.cluster)
                                    : nullptr;
    const SpecDiff draft = diffSpecs(resource, patched(), host);
    if (m_keepsState && !draft.safeMode.isEmpty())
        addToPatch(patch, resource.patchOf(nested({u"job"_s, u"upgradeMode"_s}, draft.safeMode)));
    if (m_intent.kind != Edit && draft.change == SpecDiff::Change::Upgrade &&
        !textAt(resource.spec(), u"job.fromSavepoint"_s).isEmpty()) {
        addToPatch(patch, resource.patchOf(nested({u"job"_s, u"fromSavepoint"_s}, QJsonValue())));
        plan->fine("from-savepoint-removed",
                   u"job.fromSavepoint is removed, because it would take the job back to that savepoint."_s);
    }
    if (draft.fields.empty() && m_intent.kind != Rescale && (m_intent.kind != Edit || patch.isEmpty()))
        plan->block("no-change", u"This changes nothing."_s);
    if (plan->has(Check::Level::Blocker))
        co_return {};

    ObjectWrite write(ObjectWrite::Method::Patch, kindOf(resource.ref.type), resource.ref.space,
                      resource.ref.name, patch, resource.object);
    write.goal = goal;
    const auto result = AWAIT(write.rehearse(site.client().get()));
    CO_TRY(result);
    plan->patch = toYaml(maskJson(patch).toObject());
    plan->steps << u"Patch %1 in the namespace %2."_s.arg(write.label(), resource.ref.space);
    const SpecDiff diff =
        AWAIT(write.foresee(plan, input, resource, FlinkResource(resource.ref.type, *result)));
    // A redeployment in the savepoint mode repeats nothing.
    const bool takesSavepoint = diff.change >= SpecDiff::Change::Upgrade &&
                                textAt(patched().spec(), u"job.upgradeMode"_s) != "last-state"_L1;
    if (const auto work = std::exchange(m_repeatedWork, std::nullopt); work && !takesSavepoint)
        risksRepeatedWork(*plan, *work);
    if (m_intent.kind == Upgrade || m_intent.kind == Recover)
        skipStateCheck(*plan, u"Only the cluster has the jar."_s, false);
    m_writes = {write};
    co_return {};
}

std::optional<QString> ResourceChange::whyNot(Intent::Kind kind, const FlinkResource& resource, KubeSite& site)
{
    const ResourceType type = resource.ref.type;
    const bool isOfTheObject = kind == Delete || kind == Edit;
    if (!resource.parent.isEmpty() && type != ResourceType::Snapshot)
        return u"This belongs to %1, which would undo the change and which you may not list."_s.arg(
            resource.parent);
    if (type == ResourceType::Native && kind != Delete)
        return u"No operator owns this cluster. Change its jobs instead."_s;
    if (!resource.hasJob && !isOfTheObject && (kind != Restart || type != ResourceType::Deployment))
        return u"%1 has no job of its own."_s.arg(resource.ref.name);
    if (type == ResourceType::Spotify &&
        (kind == Restart || kind == Suspend || kind == Resume || kind == Intent::Kind::Checkpoint))
        return u"The Spotify operator has no such control. Stop the job with a savepoint, and recover it."_s;
    if (!isOfTheObject && kind != Recover && kind != Upgrade && resource.isSuspended != (kind == Resume))
        return resource.isSuspended ? u"The job is not running."_s : u"The job is not suspended."_s;
    if ((kind == Savepoint || kind == Intent::Kind::Checkpoint) && type != ResourceType::Spotify &&
        site.serves(ResourceType::Snapshot))
        return site.whyForbidden(u"create"_s, kindOf(ResourceType::Snapshot), resource.ref.space);
    return site.whyForbidden(kind == Delete ? u"delete"_s : u"patch"_s, kindOf(type), resource.ref.space);
}

Task<Result<Plan>> ResourceChange::plan(PlanInput input)
{
    KubeSite* site = input.cluster->platform().site();
    if (!m_ref || site == nullptr)
        co_return fail(ErrorKind::BadInput, u"This needs a job that a Kubernetes operator owns."_s);
    const auto object = AWAIT(site->client()->get(m_ref->path()));
    CO_TRY(object);
    const FlinkResource resource(m_ref->type, *object);
    Plan plan;
    plan.title = title();
    plan.jobName = resource.jobName.isEmpty() ? m_ref->name : resource.jobName;
    m_writes.clear();
    if (const auto why = whyNot(m_intent.kind, resource, *site)) {
        plan.block("not-supported", *why);
        co_return plan;
    }

    Result<> planned;
    if (auto write = otherWrite(plan, *site, resource)) {
        const auto result = AWAIT(write->rehearse(site->client().get()));
        planned = result.map([](const QJsonObject&) {});
        m_writes = {*write};
    } else {
        planned = AWAIT(planPatch(&plan, input, resource));
    }
    if (!planned && planned.error().kind != ErrorKind::Forbidden && !planned.error().isAnswer())
        co_return fail(planned.error());
    if (!planned) {
        plan.block("dry-run", planned.error().message);
    } else if (!m_writes.empty()) {
        plan.fine("dry-run", u"The API server takes the change in a dry run."_s);
        plan.steps << whatIsWatched(m_writes.front().goal);
    }
    co_return plan;
}

} // namespace drey
