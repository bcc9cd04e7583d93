#include "core/operation/kubernetes/Goal.h"

#include "core/base/Format.h"
#include "core/base/Redaction.h"
#include "core/flink/StatePath.h"
#include "core/kube/Json.h"

#include <QJsonDocument>

namespace drey {

namespace {

const StoredNames<Goal::Kind> kindNames{"stored reconciled running suspended deleted snapshot"};

Finding waiting(const QString& phase, const QString& detail = {})
{
    return {std::nullopt, {phase, detail}};
}

Finding failure(const QString& reason, const FlinkResource& resource)
{
    return {Outcome::failed((reason + u' ' + sentence(troubleOf(resource))).trimmed())};
}

/// Whether the operator has taken the present generation. Only some releases and kinds say so outright.
bool isSeen(const FlinkResource& resource)
{
    if (resource.observedGeneration)
        return resource.observedGeneration >= resource.generation;
    if (resource.ref.type == ResourceType::BlueGreen) {
        // The operator writes the spec back with its defaults.
        const auto taken = flatten(resource.reconciledSpec());
        const auto wanted = flatten(resource.spec());
        return std::all_of(wanted.keyValueBegin(), wanted.keyValueEnd(),
                           [&](const auto& field) { return taken.value(field.first) == field.second; });
    }
    const QJsonDocument reconciled = QJsonDocument::fromJson(
        textAt(resource.object, u"status.reconciliationStatus.lastReconciledSpec"_s).toUtf8());
    return reconciled["resource_metadata"]["metadata"]["generation"].toInteger() >= resource.generation;
}

Finding judgeApache(const Goal& goal, const FlinkResource& resource)
{
    const QString generation = u"generation %1"_s.arg(resource.generation);
    const QString trouble = troubleOf(resource);
    const QString state = textAt(resource.object, resource.ref.type == ResourceType::BlueGreen
                                                      ? u"status.blueGreenState"_s
                                                      : u"status.reconciliationStatus.state"_s);
    if (!isSeen(resource)) {
        // The operator leaves the observed generation behind when it finds a spec invalid.
        if (trouble != goal.troubleBefore &&
            textAt(resource.object, u"status.error"_s).contains("Validation"_L1))
            return failure(u"The operator rejects %1, and what ran before runs on."_s.arg(generation),
                           resource);
        return waiting("Waiting for the operator to see "_L1 + generation, trouble);
    }
    if (state == "ROLLED_BACK"_L1)
        return failure(u"The operator has rolled %1 back."_s.arg(generation), resource);
    if (state != "DEPLOYED"_L1 && !state.startsWith("ACTIVE_"_L1) &&
        !(resource.isSuspended && state.startsWith("INITIALIZING"_L1)))
        return waiting(u"The operator is at %1: %2"_s.arg(generation, state), trouble);
    if (goal.kind == Goal::Kind::Reconciled)
        return {Outcome::converged(u"The operator has taken %1."_s.arg(generation))};
    if (goal.kind == Goal::Kind::Suspended && resource.isSuspended)
        return {
            Outcome::converged(resource.savepoint.isEmpty()
                                   ? u"The job is suspended."_s
                                   : u"The job is suspended. Its last state is %1."_s.arg(resource.savepoint))};
    if (resource.state == "FAILED"_L1 || resource.isSuspended || goal.kind == Goal::Kind::Suspended)
        return failure(u"The resource is %1 at %2."_s.arg(resource.state, generation), resource);
    const QString manager = textAt(resource.object, u"status.jobManagerDeploymentStatus"_s);
    if (!manager.isEmpty() && manager != "READY"_L1)
        return waiting(u"Waiting for the JobManager"_s,
                       (sentence("it is "_L1 + manager) + u' ' + trouble).trimmed());
    return {Outcome::converged(u"The operator has deployed %1."_s.arg(generation))};
}

Finding judgeSpotify(const Goal& goal, const FlinkResource& resource)
{
    const QJsonValue status = resource.object["status"];
    const bool isNews = !troubleOf(resource).isEmpty() && troubleOf(resource) != goal.troubleBefore;
    if (goal.kind == Goal::Kind::Suspended) {
        // With a status field, the plan has promised a savepoint other than the one that it saw there.
        if (JobState{resource.jobState}.hasEnded() && !goal.statusField.isEmpty() &&
            maskSecrets(resource.savepoint) == goal.statusValue)
            return failure(u"The job is %1, and left no new savepoint. Recover it from a checkpoint."_s.arg(
                               resource.jobState),
                           resource);
        if (JobState{resource.jobState}.hasEnded())
            return {Outcome::converged(u"The job is %1. %2"_s.arg(
                resource.jobState, resource.savepoint.isEmpty()
                                       ? u"It has no savepoint."_s
                                       : u"Its last savepoint is %1."_s.arg(resource.savepoint)))};
        return isNews ? failure(u"The operator did not cancel the job."_s, resource)
                      : waiting(u"Waiting for the operator to cancel the job"_s);
    }
    // This operator has no observed generation. A new revision shows that it has seen the change.
    const QString next = status["revision"]["nextRevision"].toString();
    if (goal.kind == Goal::Kind::Running && (next.isEmpty() || next == goal.statusValue))
        return waiting(u"Waiting for the operator to make a new revision"_s);
    if (u"FAILED DEPLOYFAILED LOST"_s.split(u' ').contains(resource.jobState) &&
        (isNews || status["revision"]["currentRevision"] == next) && goal.kind == Goal::Kind::Running)
        return failure(u"The job is %1."_s.arg(resource.jobState), resource);
    if (goal.kind == Goal::Kind::Running &&
        (status["revision"]["currentRevision"] != next || resource.state == "Creating"_L1 ||
         resource.state == "Updating"_L1))
        return waiting(u"The operator is at revision %1: %2"_s.arg(next, resource.state));
    return {Outcome::converged(goal.kind == Goal::Kind::Running
                                   ? u"The operator has deployed revision %1."_s.arg(next)
                                   : u"The change is stored, and makes no new revision."_s)};
}

} // namespace

QJsonObject Goal::toJson() const
{
    return {{"kind", kindNames.of(kind)},
            {"statusField", statusField},
            {"statusValue", statusValue},
            {"rescale", rescale.toJson()},
            {"restorePath", maskSecrets(restorePath)},
            {"needsCheckpoint", needsCheckpoint},
            {"runningAfter", instantToJson(runningAfter)},
            {"troubleBefore", troubleBefore}};
}

Goal Goal::fromJson(const QJsonObject& json)
{
    return {kindNames.read(json["kind"]),          json["statusField"].toString(),
            json["statusValue"].toString(),        RescaleState::fromJson(json["rescale"].toObject()),
            json["restorePath"].toString(),        json["needsCheckpoint"].toBool(),
            instantFromJson(json["runningAfter"]), json["troubleBefore"].toString()};
}

QString troubleOf(const FlinkResource& resource)
{
    QStringList parts{resource.error};
    for (const char* part : {"savepoint", "control"}) {
        const QJsonValue status = resource.object["status"][QLatin1StringView(part)];
        if (status["state"].toString().endsWith("Failed"_L1))
            parts << u"The %1 failed at %2: %3"_s.arg(
                QLatin1StringView(part), status["updateTime"].toString(status["requestTime"].toString()),
                singleLine(maskSecrets(status["message"].toString())));
    }
    return parts.join(u' ').trimmed();
}

Finding judgeStatus(const Goal& goal, const FlinkResource& resource)
{
    if (goal.kind != Goal::Kind::Snapshot)
        return resource.ref.type == ResourceType::Spotify ? judgeSpotify(goal, resource)
                                                          : judgeApache(goal, resource);
    if (textAt(resource.object, goal.statusField) == goal.statusValue)
        return {Outcome::converged(resource.savepoint.isEmpty()
                                       ? u"The snapshot is complete."_s
                                       : u"The snapshot is %1."_s.arg(resource.savepoint))};
    // A FlinkStateSnapshot has errors that it will try again after.
    const bool hasFailed = resource.ref.type == ResourceType::Snapshot
                               ? resource.state == "FAILED"_L1 || resource.state == "ABANDONED"_L1
                               : !troubleOf(resource).isEmpty() && troubleOf(resource) != goal.troubleBefore;
    return hasFailed ? failure(u"The snapshot failed."_s, resource)
                     : waiting(u"Waiting for the operator to take the snapshot"_s, resource.state);
}

Finding judgeJob(Goal& goal, const JobDetails& job, const CheckpointStats& stats)
{
    const QString name = u'"' + singleLine(job.name, 100) + u'"';
    for (VertexTarget& target : goal.rescale.targets)
        target.running =
            job.state.isRunning() && job.vertex(target.id) != nullptr ? job.vertex(target.id)->tasksUp() : 0;
    if (goal.runningAfter && job.runningSince && job.runningSince <= goal.runningAfter)
        return waiting(u"Waiting for the new run"_s, u"Flink still shows the old one"_s);
    if (job.state.hasEnded())
        return {job.state.isFinished() ? Outcome::converged(name + " ran to its end."_L1)
                                       : Outcome::failed(u"%1 is %2."_s.arg(name, job.state.name))};
    if (!job.isFullyUp())
        return waiting(u"Waiting for subtasks to start"_s,
                       u"the job is %1, with %2 up"_s.arg(job.state.name, job.tasksUpText()));
    if (const QString shortfall = goal.rescale.describeShortfall(); !shortfall.isEmpty())
        return waiting(u"The operator is done, and Flink is not"_s,
                       shortfall + "; it waits for its cool-down, a checkpoint or TaskManager pods"_L1);
    if (!goal.restorePath.isEmpty() && stats.restored) {
        const StatePath restored(canonicalStatePath(stats.restored->path));
        if (!restored.isSameAs(StatePath(goal.restorePath)) && restored.checkpointJob() != job.id)
            return {Outcome::failed(u"%1 runs, but restored %2 and not %3."_s.arg(
                name, maskSecrets(restored.text()), goal.restorePath))};
    }
    if (!goal.restorePath.isEmpty() && !stats.restored)
        return stats.completed > 0 ? Finding{Outcome::failed(u"%1 runs, but restored no state."_s.arg(name))}
                                   : waiting(u"Waiting for Flink to confirm the restore"_s);
    if (goal.needsCheckpoint && stats.completed == 0)
        return waiting(u"Waiting for the first checkpoint"_s);
    if (!goal.rescale.targets.empty())
        return {Outcome::converged(u"Flink shows %1."_s.arg(goal.rescale.describeChange()))};
    const QString from =
        stats.restored ? ", restored from "_L1 + maskSecrets(stats.restored->path) : u", from empty state"_s;
    return {Outcome::converged(u"%1 runs with %2%3."_s.arg(name, job.tasksUpText().section(u' ', 2), from))};
}

} // namespace drey
