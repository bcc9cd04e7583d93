#include "core/operation/SpecDiff.h"

#include "core/base/Format.h"
#include "core/base/Redaction.h"
#include "core/kube/Json.h"

#include <QRegularExpression>

namespace drey {

namespace {

using Change = SpecDiff::Change;
using Fields = QMap<QString, QString>;

/// The spec's fields, with the configuration flat and the operator's defaults filled in.
Fields fieldsOf(const FlinkResource& resource, bool masked)
{
    static const QRegularExpression templateType(uR"(podTemplate\.(?:apiVersion|kind)$)"_s);
    QJsonObject spec = resource.spec();
    spec.remove(resource.settingsKey());
    Fields fields = flatten(masked ? maskJson(spec) : spec);
    fields.removeIf([](const Fields::iterator& field) { return field.key().contains(templateType); });
    const Settings settings = resource.settings();
    for (const auto& [key, value] : settings.asKeyValueRange())
        fields[resource.settingsKey() + u'.' + key] = masked ? maskValue(key, value) : value;
    if (resource.ref.type == ResourceType::Spotify)
        return fields;
    Fields defaults{{u"mode"_s, u"native"_s}};
    if (resource.hasJob)
        defaults.insert({{u"job.state"_s, u"running"_s}, {u"job.upgradeMode"_s, u"stateless"_s}});
    defaults.insert(fields);
    return defaults;
}

Change apacheChangeOf(const SpecDiff::Field& field, bool isNative)
{
    static const QRegularExpression ignored(
        uR"(^(?:flinkConfiguration\.(?:job\.autoscaler|kubernetes\.operator|parallelism\.default)|)"
        R"(job\.(?:upgradeMode|initialSavepointPath|allowNonRestoredState|(?:savepointTrigger|checkpointTrigger|autoscalerReset)Nonce)$))"_s);
    const QString& path = field.path;
    const bool isRedeployNonce = path == "job.savepointRedeployNonce"_L1;
    if (path.contains(ignored) || (!field.now && (isRedeployNonce || path == "restartNonce"_L1)))
        return Change::Ignore;
    if (isRedeployNonce)
        return Change::SavepointRedeploy;
    const bool scales = isNative ? path.startsWith("flinkConfiguration."_L1 + parallelismOverridesKey)
                                 : path == "job.parallelism"_L1 || path == "taskManager.replicas"_L1;
    return scales ? Change::Scale : Change::Upgrade;
}

Change spotifyChangeOf(const SpecDiff::Field& field)
{
    static const QRegularExpression ignored(
        uR"(^job\.(?:cleanupPolicy|restartPolicy|cancelRequested|savepointGeneration|savepointFormatType))"_s);
    return field.path.contains(ignored) ? Change::Ignore : Change::Upgrade;
}

/// What the operator has in force: the autoscaler's overrides never show in the spec itself.
Settings liveSettings(const FlinkResource& resource)
{
    const QJsonObject reconciled = resource.reconciledSpec();
    return reconciled.isEmpty() ? resource.settings()
                                : flattenConfiguration(reconciled["flinkConfiguration"].toObject());
}

QStringList unmetConditions(const FlinkResource& old, const FlinkResource& now, const FlinkResource& cluster,
                            bool isNative)
{
    Settings deployed = cluster.settings();
    deployed.insert(old.settings());
    const auto is = [&](const char* key, const char* value) {
        return deployed.value(QLatin1StringView(key)).compare(QLatin1StringView(value), Qt::CaseInsensitive) ==
               0;
    };
    QStringList unmet;
    if (old.ref.type == ResourceType::BlueGreen)
        unmet << u"A blue/green deployment makes a full transition for every rescale."_s;
    if (!isNative)
        return is("scheduler-mode", "reactive") || !old.hasJob
                   ? unmet
                   : unmet << u"In standalone mode it needs scheduler-mode: reactive."_s;
    if (!old.hasJob)
        unmet << u"The resource has no job."_s;
    if (is("kubernetes.operator.job.upgrade.inplace-scaling.enabled", "false"))
        unmet << u"kubernetes.operator.job.upgrade.inplace-scaling.enabled is false."_s;
    const QString version = textAt(cluster.spec(), u"flinkVersion"_s);
    if (!version.isEmpty() &&
        QVersionNumber::fromString(version.mid(1).replace(u'_', u'.')) < QVersionNumber(1, 18))
        unmet << u"It needs Flink 1.18 or later, and flinkVersion is %1."_s.arg(version);
    if (!is("jobmanager.scheduler", "adaptive"))
        unmet << u"It needs jobmanager.scheduler: adaptive in the configuration that is deployed."_s;
    if (old.isSuspended || u"FAILED FINISHED CANCELED RECONCILING"_s.split(u' ').contains(old.jobState))
        unmet << u"The job is %1."_s.arg(old.isSuspended ? u"suspended"_s : old.jobState);
    const auto kept = overridesIn(now.settings());
    for (const QString& vertex : overridesIn(old.settings()).keys()) {
        if (!kept.contains(vertex))
            unmet
                << u"The vertex %1 loses its override. Write its old parallelism instead of removing the entry."_s
                       .arg(vertex);
    }
    return unmet;
}

void judgeApache(SpecDiff& diff, const FlinkResource& old, const FlinkResource& now,
                 const FlinkResource& cluster, bool isNative)
{
    const Fields fields = fieldsOf(now, true);
    const auto changes = [&](const char* path) {
        return std::ranges::count(diff.fields, QLatin1StringView(path), &SpecDiff::Field::path) > 0;
    };
    if (changes("mode") || changes("deploymentName") || old.hasJob != now.hasJob)
        diff.rejection =
            u"The operator rejects a change of mode or deploymentName, and adding or removing the job. Delete the resource and make it anew."_s;
    if (changes("job.parallelism") && fields.contains(u"taskManager.replicas"_s))
        diff.warnings << u"job.parallelism has no effect while taskManager.replicas is set."_s;
    const bool dropsAutoscaler = hasAutoscaler(old.settings()) &&
                                 (!hasAutoscaler(now.settings()) || changes("job.autoscalerResetNonce"));
    if (dropsAutoscaler && overridesIn(liveSettings(old)).size() > overridesIn(now.settings()).size()) {
        diff.change = std::max(diff.change, Change::Upgrade);
        diff.warnings
            << u"This erases the autoscaler's overrides, which forces a redeployment. Copy them into %1 to avoid that."_s
                   .arg(parallelismOverridesKey);
    }
    if (diff.change == Change::Scale)
        diff.unmet = unmetConditions(old, now, cluster, isNative);
    if (!diff.unmet.isEmpty())
        diff.change = Change::Upgrade;

    Settings settings = cluster.settings();
    settings.insert(now.settings());
    const QString mode = fields.value(u"job.upgradeMode"_s);
    const bool isStateless = mode == "stateless"_L1;
    if (isStateless && !checkpointFolderIn(settings).isEmpty() && diff.change >= Change::Scale &&
        diff.change != Change::SavepointRedeploy)
        diff.safeMode = savepointFolderIn(settings).isEmpty() ? u"last-state"_s : u"savepoint"_s;
    // The operator compares with what it has deployed, so a change that it has not taken comes along.
    if (old.observedGeneration && old.observedGeneration < old.generation && diff.change != Change::None) {
        const QString pending =
            u"The operator has not taken generation %1. That comes with this change, and may redeploy the job"_s
                .arg(old.generation);
        if (isStateless && now.hasJob)
            diff.stateLoss = pending + " in stateless mode, which discards all of its state."_L1;
        else
            diff.warnings << pending + u'.';
    }
    const QString path = fields.value(u"job.initialSavepointPath"_s);
    if (diff.change == Change::Scale) {
        diff.effect = isNative ? u"The operator rescales the job in place."_s
                               : u"The operator resizes the TaskManagers, and the job follows."_s;
        if (isStateless && isNative)
            diff.warnings
                << u"If scaling in place fails, the operator falls back to a full upgrade. In this job's mode, stateless, that discards its state."_s;
    } else if (diff.change == Change::SavepointRedeploy) {
        diff.effect =
            u"The operator cancels the job without saving it, and starts it from %1, with no rollback."_s.arg(
                path.isEmpty() ? u"empty state"_s : path);
        diff.stateLoss = path.isEmpty()
                             ? u"All of the job's state is discarded, because initialSavepointPath is empty."_s
                             : QString();
    } else if (diff.change == Change::Upgrade && !now.hasJob) {
        diff.effect = u"The operator deletes the session cluster and makes it anew."_s;
        const QString availability =
            settings.value(u"high-availability.type"_s, settings.value(u"high-availability"_s, u"none"_s));
        if (availability.compare("none"_L1, Qt::CaseInsensitive) == 0)
            diff.stateLoss =
                u"The cluster has no high availability, so its jobs end without saving their state."_s;
    } else if (diff.change == Change::Upgrade && old.isSuspended && now.isSuspended) {
        diff.effect = u"The job is suspended, so the change takes effect when it resumes."_s;
    } else if (diff.change == Change::Upgrade) {
        const QString what = now.isSuspended   ? u"suspends the job"_s
                             : old.isSuspended ? u"resumes the job"_s
                                               : u"stops the job and deploys it anew"_s;
        diff.effect = u"The operator %1, in %2 mode."_s.arg(what, mode);
        if (isStateless)
            diff.stateLoss =
                u"All of the job's state is discarded, because its upgradeMode is stateless, the default. Set it to savepoint or last-state to keep the state."_s;
        else if (old.isSuspended && textAt(old.reconciledSpec(), u"job.upgradeMode"_s) == "stateless"_L1)
            diff.stateLoss =
                u"The job was suspended in stateless mode, so it resumes from empty state. Recover it from a restore point instead."_s;
    }
}

void judgeSpotify(SpecDiff& diff, const FlinkResource& now)
{
    if (diff.change != Change::Upgrade)
        return;
    const Fields fields = fieldsOf(now, true);
    const auto isOfTaskManagers = [](const SpecDiff::Field& field) {
        return field.change == Change::Ignore || field.path.startsWith("taskManager."_L1);
    };
    if (std::ranges::all_of(diff.fields, isOfTaskManagers) &&
        std::ranges::count(diff.fields, u"taskManager.replicas"_s, &SpecDiff::Field::path) > 0) {
        diff.change = Change::Scale;
        diff.effect = u"The operator resizes the TaskManagers, and does not submit the job again."_s;
        return;
    }
    const QString from = fields.value(u"job.fromSavepoint"_s);
    const bool isNewStart =
        std::ranges::count(diff.fields, u"job.fromSavepoint"_s, &SpecDiff::Field::path) > 0 && !from.isEmpty();
    diff.effect = now.hasJob ? u"The operator takes a savepoint, and submits the job anew from it."_s
                             : u"The operator replaces the cluster's pods."_s;
    if (now.hasJob && !fields.contains(u"job.savepointsDir"_s))
        diff.rejection = u"The operator updates a job only if job.savepointsDir is set."_s;
    if (!from.isEmpty())
        diff.effect = u"The operator submits the job anew from %1."_s.arg(from);
    if (isNewStart)
        diff.change = Change::SavepointRedeploy;
    else if (!from.isEmpty())
        diff.stateLoss =
            u"job.fromSavepoint is still set, so the job goes back to that savepoint and all state since is discarded. Remove the field."_s;
    else if (fields.value(u"job.takeSavepointOnUpdate"_s) == "false"_L1)
        diff.stateLoss =
            u"job.takeSavepointOnUpdate is false, so all state since the last savepoint is discarded."_s;
    else if (!now.hasJob)
        diff.stateLoss = u"The jobs on the session cluster end without saving their state."_s;
}

} // namespace

QString SpecDiff::Field::text() const
{
    return u"%1: %2 → %3"_s.arg(singleLine(path, 200), singleLine(old.value_or(u"(none)"_s), 200),
                                singleLine(now.value_or(u"(none)"_s), 200));
}

QString changeName(SpecDiff::Change change)
{
    return QStringList{u"none"_s, u"ignore"_s, u"scale"_s, u"upgrade"_s, u"savepoint-redeploy"_s}.at(
        static_cast<int>(change));
}

QMap<QString, int> overridesIn(const Settings& settings)
{
    QMap<QString, int> overrides;
    for (const auto& [key, value] : settings.asKeyValueRange()) {
        if (key.startsWith(parallelismOverridesKey + u'.'))
            overrides[key.mid(parallelismOverridesKey.size() + 1)] = value.toInt();
    }
    static const QRegularExpression entry(uR"(([0-9a-zA-Z]++)["']?\s*:\s*["']?(\d+))"_s);
    for (const QRegularExpressionMatch& match : entry.globalMatch(settings.value(parallelismOverridesKey)))
        overrides[match.captured(1)] = match.captured(2).toInt();
    return overrides;
}

bool hasAutoscaler(const Settings& settings)
{
    return settings
               .value(u"job.autoscaler.enabled"_s,
                      settings.value(u"kubernetes.operator.job.autoscaler.enabled"_s))
               .toLower() == "true"_L1;
}

SpecDiff diffSpecs(const FlinkResource& old, const FlinkResource& now, const FlinkResource* host)
{
    const FlinkResource& cluster = host != nullptr ? *host : old;
    const bool isNative = textAt(cluster.spec(), u"mode"_s) != "standalone"_L1;
    const bool isSpotify = old.ref.type == ResourceType::Spotify;
    const std::array<Fields, 2> real{fieldsOf(old, false), fieldsOf(now, false)};
    const std::array<Fields, 2> shown{fieldsOf(old, true), fieldsOf(now, true)};
    Fields all = real[0];
    all.insert(real[1]);
    const auto valueIn = [](const Fields& fields, const QString& path) {
        return fields.contains(path) ? std::optional(fields[path]) : std::nullopt;
    };
    SpecDiff diff;
    for (const QString& path : all.keys()) {
        if (valueIn(real[0], path) == valueIn(real[1], path))
            continue;
        SpecDiff::Field field{path, valueIn(shown[0], path), valueIn(shown[1], path), Change::Ignore};
        if (old.ref.type != ResourceType::Snapshot)
            field.change = isSpotify ? spotifyChangeOf(field) : apacheChangeOf(field, isNative);
        diff.change = std::max(diff.change, field.change);
        diff.fields.push_back(field);
    }
    diff.effect = diff.change == Change::None ? u"The spec does not change."_s
                                              : u"The operator takes the change without restarting the job."_s;
    isSpotify ? judgeSpotify(diff, now) : judgeApache(diff, old, now, cluster, isNative);
    if (old.ref.type == ResourceType::SessionJob && host == nullptr && !diff.unmet.isEmpty())
        diff.warnings
            << u"The job's session cluster is not known here, and its configuration may meet the conditions."_s;
    return diff;
}

} // namespace drey
