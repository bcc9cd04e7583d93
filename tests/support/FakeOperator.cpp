#include "tests/support/FakeOperator.h"

#include "core/kube/Json.h"
#include "tests/support/Test.h"

#include <QJsonArray>
#include <QJsonDocument>

namespace drey::test {

namespace {

const QString overridesKey = u"pipeline.jobvertex-parallelism-overrides"_s;

QJsonObject without(const QJsonObject& spec, const QString& fields)
{
    return mergePatch(spec, yaml(fields));
}

} // namespace

FakeOperator::FakeOperator(ControlPlane& plane, RealFlink& flink) : m_kube(plane.admin()), m_flink(flink)
{
    restart(m_running, run());
}

Task<> FakeOperator::run()
{
    while (true) {
        for (const ResourceType type :
             {ResourceType::Deployment, ResourceType::Spotify, ResourceType::Snapshot}) {
            const auto listed = AWAIT(m_kube.get(kindOf(type).path("team-a")));
            for (const QJsonValue item :
                 isPaused ? QJsonArray() : listed.value_or(QJsonObject())["items"].toArray()) {
                const FlinkResource resource(type, item.toObject());
                AWAIT(type == ResourceType::Deployment ? reconcileApache(resource)
                      : type == ResourceType::Spotify  ? reconcileSpotify(resource)
                                                       : takeSnapshot(resource));
            }
        }
        if (m_rescale && !holdsRescale) {
            AWAIT(m_flink.client().setRequirements(m_rescale->first, m_rescale->second));
            m_rescale.reset();
        }
        AWAIT(delay(200ms));
    }
}

Task<> FakeOperator::setStatus(ResourceRef ref, QJsonObject status)
{
    const auto stored = AWAIT(
        m_kube.send({"PATCH", ref.path() + "/status", {{"status", status}}, "application/merge-patch+json"}));
    if (!stored)
        qWarning("%s", qPrintable(stored.error().message));
}

Task<> FakeOperator::tell(FlinkResource resource, QString reason, QString message)
{
    AWAIT(m_kube.send(
        {"POST", KubeKind{"v1", "events"}.path("team-a"),
         yaml(
             u"{metadata: {generateName: e-}, type: Normal, reason: %1, message: '%2', involvedObject: {name: %3, namespace: team-a}}"_s
                 .arg(reason, message, resource.ref.name))}));
}

Task<JobId> FakeOperator::launch(FlinkResource resource, QString restorePath)
{
    JobSpec spec = resource.jobSpec();
    spec.settings.clear();
    spec.arguments = QStringList{"--name", resource.ref.name} + spec.arguments;
    spec.restorePath = restorePath;
    const auto jar =
        AWAIT(m_flink.client().uploadJar(jarToRun.isEmpty() ? m_flink.sampleJar() : jarToRun, "job.jar", {}));
    const auto job = AWAIT(m_flink.client().run(jar.value_or(QString()), JobId::generate(), spec));
    co_return job.value_or(JobId());
}

Task<QString> FakeOperator::savepoint(JobId job, SnapshotKind kind)
{
    const QString trigger = randomId();
    AWAIT(m_flink.client().triggerSnapshot(job, kind, trigger, {}));
    while (true) {
        AWAIT(delay(100ms));
        const auto result = AWAIT(m_flink.client().snapshotResult(job, kind, trigger));
        if (!result || result->isDone)
            co_return result ? result->path : QString();
    }
}

Task<> FakeOperator::reconcileApache(FlinkResource resource)
{
    const QJsonObject spec = resource.spec();
    const QString uid = textAt(resource.object, "metadata.uid");
    const QJsonObject old = m_deployed.value(uid);
    if (resource.observedGeneration == resource.generation || !resource.hasJob)
        co_return;
    if (valueAt(spec, "job.parallelism").toInt(1) < 1) {
        AWAIT(setStatus(
            resource.ref,
            {{"error",
              R"({"type": "ValidationException", "message": "Job parallelism must be larger than 0"})"}}));
        co_return;
    }
    AWAIT(tell(resource, "SpecChanged", u"Generation %1"_s.arg(resource.generation)));
    const QString ignored =
        u"{job: {upgradeMode: ~, initialSavepointPath: ~}, flinkConfiguration: {%1: ~, job.autoscaler.vertex.exclude.ids: ~}}"_s
            .arg(overridesKey);
    QJsonObject job;
    if (without(old, ignored) == without(spec, ignored)) {
        auto bounds = AWAIT(m_flink.client().requirements(resource.job));
        for (const QString& entry : resource.settings().value(overridesKey).split(',', Qt::SkipEmptyParts))
            (*bounds)[entry.section(':', 0, 0)] = {1, entry.section(':', 1).toInt()};
        m_rescale.emplace(resource.job, bounds.value_or(Requirements()));
        AWAIT(tell(resource, "Scaling", "In-place scaling triggered"));
    } else {
        // The observed generation moves already here, before the job is back.
        AWAIT(setStatus(
            resource.ref,
            yaml(
                u"{observedGeneration: %1, lifecycleState: UPGRADING, reconciliationStatus: {state: UPGRADING}}"_s
                    .arg(resource.generation))));
        const bool redeploys =
            valueAt(old, "job.savepointRedeployNonce") != valueAt(spec, "job.savepointRedeployNonce");
        const bool keeps = textAt(spec, "job.upgradeMode") == "savepoint" && !redeploys;
        QString path = keeps       ? resource.savepoint
                       : redeploys ? textAt(spec, "job.initialSavepointPath")
                                   : QString();
        if (keeps && resource.jobState == "RUNNING")
            path = AWAIT(savepoint(resource.job, SnapshotKind::Stop));
        else if (!resource.job.isEmpty())
            AWAIT(m_flink.client().cancel(resource.job));
        job = {{"upgradeSavepointPath", path}, {"state", "FINISHED"}};
        if (!resource.isSuspended) {
            const JobId next = AWAIT(launch(resource, path));
            job =
                mergePatch(job, {{"jobId", next.text()}, {"jobName", resource.ref.name}, {"state", "RUNNING"}});
        }
    }
    m_deployed[uid] = spec;
    AWAIT(setStatus(
        resource.ref,
        {{"observedGeneration", resource.generation},
         {"error", QJsonValue()},
         {"jobStatus", job},
         {"lifecycleState", resource.isSuspended ? "SUSPENDED" : "STABLE"},
         {"jobManagerDeploymentStatus", resource.isSuspended ? "MISSING" : "READY"},
         {"reconciliationStatus",
          QJsonObject{{"state", "DEPLOYED"},
                      {"lastReconciledSpec", QString(QJsonDocument(QJsonObject{{"spec", spec}}).toJson())}}}}));
}

Task<> FakeOperator::takeSnapshot(FlinkResource snapshot)
{
    if (snapshot.state == "COMPLETED")
        co_return;
    const auto owner = AWAIT(m_kube.get(KubeWorld::pathOf(snapshot.cluster)));
    const QString path = AWAIT(savepoint(
        FlinkResource(ResourceType::Deployment, owner.value_or(QJsonObject())).job, SnapshotKind::Savepoint));
    AWAIT(setStatus(snapshot.ref, {{"state", "COMPLETED"}, {"path", path}}));
}

Task<> FakeOperator::reconcileSpotify(FlinkResource resource)
{
    const QString control = u"flinkclusters.flinkoperator.k8s.io/user-control"_s;
    const QString uid = textAt(resource.object, "metadata.uid");
    const QJsonObject spec = without(resource.spec(), "job: {savepointGeneration: ~}");
    const bool runs = resource.jobState == "RUNNING";
    const QJsonValue asked = valueAt(resource.spec(), "job.savepointGeneration");
    const auto report = [&](const QJsonObject& job, const QString& more = "{}") {
        return setStatus(resource.ref, mergePatch(yaml(more), nested({"components", "job"}, job)));
    };
    if (valueAt(resource.object, "metadata.annotations").toObject().contains(control)) {
        const QString path = AWAIT(savepoint(resource.job, SnapshotKind::Stop));
        AWAIT(m_kube.send({"PATCH", resource.ref.path(),
                           nested({"metadata", "annotations", control}, QJsonValue()),
                           "application/merge-patch+json"}));
        AWAIT(report({{"state", "Cancelled"}, {"savepointLocation", path}}));
    } else if (asked.toInt() > valueAt(resource.object, "status.components.job.savepointGeneration").toInt()) {
        const QString path = AWAIT(savepoint(resource.job, SnapshotKind::Savepoint));
        AWAIT(report({{"savepointGeneration", asked}, {"savepointLocation", path}}));
    } else if (m_deployed.value(uid) != spec) {
        m_deployed[uid] = spec;
        const QString revision = u"%1-%2"_s.arg(resource.ref.name).arg(resource.generation);
        AWAIT(report({{"state", "Updating"}},
                     u"{state: Updating, revision: {nextRevision: %1}}"_s.arg(revision)));
        QString saved = resource.savepoint;
        if (runs)
            saved = AWAIT(savepoint(resource.job, SnapshotKind::Stop));
        // While fromSavepoint is set, it beats the newer savepoint.
        const QString from = textAt(spec, "job.fromSavepoint");
        const JobId job = AWAIT(launch(resource, from.isEmpty() ? saved : from));
        AWAIT(report({{"state", "Running"}, {"id", job.text()}, {"savepointLocation", saved}},
                     u"{state: Running, revision: {currentRevision: %1}}"_s.arg(revision)));
    }
}

Result<> KubeWorld::start()
{
    TRY(flink.start());
    TRY(plane.start());
    node.forwardTo = static_cast<quint16>(QUrl(flink.url()).port());
    operators.emplace(plane, flink);
    return node.join(plane);
}

QString KubeWorld::manifest(const QString& name, const QString& job) const
{
    return uR"(apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata: {name: %1}
spec:
  image: flink:1.20
  flinkVersion: v1_20
  flinkConfiguration:
    jobmanager: {scheduler: adaptive}
    state.checkpoints.dir: file://%2/checkpoints
    state.savepoints.dir: file://%2/savepoints
  job: {jarURI: "local:///job.jar", %3}
)"_s.arg(name, flink.cluster().folder(), job);
}

Result<JobId> KubeWorld::deploy(const QString& name, const QString& job, const QString& manager)
{
    TRY(plane.addPod("team-a", name + "-jm", "component: jobmanager, app: " + name));
    TRY(plane.create(kindOf(ResourceType::Deployment), "team-a", manifest(name, job), manager));
    JobId id;
    if (!eventually(
            [&] {
                return !(id = JobId::orEmpty(plane.textAt(pathOf(name), "status.jobStatus.jobId"))).isEmpty();
            },
            60s) ||
        !flink.awaitCheckpoint(id))
        return fail(ErrorKind::Timeout, u"The job did not start"_s);
    return id;
}

bool KubeWorld::clear()
{
    for (const KubeKind& kind : {kindOf(ResourceType::Deployment), kindOf(ResourceType::Spotify),
                                 kindOf(ResourceType::Snapshot), kindOf(ResourceType::Native), podKind})
        wait(plane.admin().send({"DELETE", kind.path("team-a"), {{"gracePeriodSeconds", 0}}}));
    operators.emplace(plane, flink);
    return flink.clear();
}

} // namespace drey::test
