#include "core/operation/kubernetes/Patches.h"

#include "core/base/Format.h"
#include "core/flink/StatePath.h"
#include "core/kube/Json.h"
#include "core/operation/SpecDiff.h"

#include <QJsonArray>

namespace drey::patches {

namespace {

void set(QJsonObject& patch, const QString& path, const QJsonValue& value)
{
    addToPatch(patch, nested(path.split(u'.'), value));
}

void configure(QJsonObject& patch, const FlinkResource& resource, const QString& key, const QJsonValue& value)
{
    addToPatch(patch,
               {{resource.settingsKey(),
                 configurationPatch(resource.spec().value(resource.settingsKey()).toObject(), key, value)}});
}

/// Every entry stays, because the operator redeploys a job when a vertex loses its override.
QJsonObject byOverrides(Plan& plan, const FlinkResource& resource, const Settings& settings,
                        const Parallelisms& wanted)
{
    QJsonObject patch;
    QMap<QString, int> overrides = overridesIn(resource.settings());
    overrides.insert(wanted);
    const bool isOneSetting =
        resource.settings().contains(parallelismOverridesKey) || overridesIn(resource.settings()).isEmpty();
    QStringList entries;
    for (const auto& [vertex, parallelism] : overrides.asKeyValueRange()) {
        entries << u"%1:%2"_s.arg(vertex).arg(parallelism);
        if (!isOneSetting)
            configure(patch, resource, parallelismOverridesKey + u'.' + vertex, QString::number(parallelism));
    }
    if (isOneSetting)
        configure(patch, resource, parallelismOverridesKey, entries.join(u','));
    if (hasAutoscaler(settings)) {
        const QString key = u"job.autoscaler.vertex.exclude.ids"_s;
        QStringList excluded = settings.value(key).split(u';', Qt::SkipEmptyParts) + wanted.keys();
        excluded.removeDuplicates();
        configure(patch, resource, key, excluded.join(u';'));
        plan.warn(
            "autoscaler",
            u"The autoscaler is on, and would overrule this. These vertices are taken out of its hands, by %1."_s
                .arg(key));
    }
    return patch;
}

} // namespace

qint64 nextNonce(const FlinkResource& resource, const QString& field)
{
    return valueAt(resource.spec(), field).toInteger() + 1;
}

QJsonObject rescale(Plan& plan, const FlinkResource& resource, const FlinkResource& cluster,
                    const JobDetails& job, const RescaleState& change)
{
    Settings settings = cluster.settings();
    settings.insert(resource.settings());
    const Parallelisms wanted = change.wanted();
    const int first = wanted.first();
    const bool isUniform = std::ranges::all_of(job.vertices, [&](const Vertex& vertex) {
        return wanted.value(vertex.id, vertex.parallelism) == first;
    });
    const bool isSpotify = resource.ref.type == ResourceType::Spotify;
    const bool isReactive = settings.value(u"scheduler-mode"_s).toLower() == "reactive"_L1;
    // An override that stayed would beat job.parallelism.
    const bool needsOverrides = !isUniform || !overridesIn(settings).isEmpty();
    if (!isSpotify && !isReactive && (textAt(cluster.spec(), u"mode"_s) != "standalone"_L1 || needsOverrides))
        return byOverrides(plan, resource, settings, wanted);
    if (!isUniform)
        plan.block("scales-as-a-whole",
                   u"This job scales as a whole. Give all its vertices the same target."_s);

    QJsonObject patch;
    const int perManager = std::max(1, settings.value(u"taskmanager.numberOfTaskSlots"_s).toInt());
    const bool byReplicas = !isSpotify && valueAt(resource.spec(), u"taskManager.replicas"_s).isDouble();
    if ((isReactive || byReplicas) && first % perManager != 0)
        plan.block(
            "slots",
            u"The job uses every slot, and a TaskManager has %1. Choose a multiple of that."_s.arg(perManager));
    if (isSpotify || byReplicas)
        set(patch, u"taskManager.replicas"_s, (first + perManager - 1) / perManager);
    if (!byReplicas && !(isSpotify && isReactive))
        set(patch, u"job.parallelism"_s, first);
    return patch;
}

QJsonObject redeploy(Plan& plan, const FlinkResource& resource, const QString& path)
{
    QJsonObject patch;
    if (resource.ref.type == ResourceType::Spotify) {
        if (path.isEmpty() || path == textAt(resource.spec(), u"job.fromSavepoint"_s))
            plan.block(
                "same-savepoint",
                u"The Spotify operator submits a job again only for a new job.fromSavepoint. Choose another point, or delete the resource and apply it anew."_s);
        set(patch, u"job.fromSavepoint"_s, path);
        return patch;
    }
    // The path alone does nothing after the first deployment.
    set(patch, u"job.initialSavepointPath"_s, path.isEmpty() ? QJsonValue() : path);
    set(patch, u"job.savepointRedeployNonce"_s, nextNonce(resource, u"job.savepointRedeployNonce"_s));
    if (resource.isSuspended)
        set(patch, u"job.state"_s, u"running"_s);
    return patch;
}

QJsonObject upgrade(Plan& plan, const FlinkResource& resource, const JobSpec& next)
{
    const JobSpec old = resource.jobSpec();
    const bool isSpotify = resource.ref.type == ResourceType::Spotify;
    QJsonObject patch;
    if (!next.jar.isEmpty() && next.jar != old.jar) {
        const QString scheme = StatePath(next.jar).scheme;
        if (!isSpotify && (scheme.isEmpty() || scheme == "file"_L1) && !next.jar.startsWith("file:"_L1))
            plan.block(
                "jar-uri",
                u"The operator fetches the jar itself. Give its URI, such as local:///opt/flink/usrlib/job.jar, or upload it to the storage first."_s);
        set(patch, isSpotify ? u"job.jarFile"_s : u"job.jarURI"_s, next.jar);
    }
    if (next.entryClass != old.entryClass)
        set(patch, isSpotify ? u"job.className"_s : u"job.entryClass"_s,
            next.entryClass.isEmpty() ? QJsonValue() : next.entryClass);
    if (next.arguments != old.arguments)
        set(patch, u"job.args"_s, QJsonArray::fromStringList(next.arguments));
    if (next.parallelism != old.parallelism)
        set(patch, u"job.parallelism"_s, next.parallelism ? QJsonValue(*next.parallelism) : QJsonValue());
    if (next.allowNonRestoredState && !old.allowNonRestoredState) {
        set(patch, u"job.allowNonRestoredState"_s, true);
        plan.risksState(
            "state-may-be-dropped",
            u"State that no operator of this job claims will be dropped, now and at every later restore."_s);
    }
    for (const QString& key : old.settings.keys() + next.settings.keys()) {
        if (old.settings.contains(key) != next.settings.contains(key) ||
            old.settings[key] != next.settings[key])
            configure(patch, resource, key,
                      next.settings.contains(key) ? QJsonValue(next.settings[key]) : QJsonValue());
    }
    return patch;
}

} // namespace drey::patches
