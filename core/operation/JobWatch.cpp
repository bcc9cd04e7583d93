#include "core/operation/JobWatch.h"

#include "core/base/Format.h"
#include "core/base/Redaction.h"
#include "core/flink/StatePath.h"

namespace drey {

namespace {

/// As many failures, of the job or of its checkpoints, end a run that has yet to prove itself.
constexpr int mostFailures = 3;

QString describe(const JobDetails& job, const JobSpec& spec)
{
    QString runs = u"\"%1\" runs with %2"_s.arg(singleLine(job.name, 100), job.tasksUpText().section(u' ', 2));
    if (spec.parallelism > slotsNeeded(job))
        runs += u", on %1 rather than the %2 asked for"_s.arg(countOf(slotsNeeded(job), u"slot"_s),
                                                              QString::number(*spec.parallelism));
    return runs;
}

} // namespace

Task<std::vector<JobException>> JobWatch::failures(OperationContext* context, JobState state) const
{
    const auto exceptions = AWAIT(context->flink().exceptions(job, state));
    co_return exceptions.value_or(std::vector<JobException>());
}

QString JobWatch::causeOf(const std::vector<JobException>& failures) const
{
    return failures.empty() ? requestError : sentence(scrub(failures.front().rootCause, spec.secrets()));
}

QString JobWatch::wrongRestore(const CheckpointStats& stats) const
{
    if (spec.restorePath.isEmpty())
        return {};
    if (!stats.restored)
        return u"Flink reports no restored state"_s;
    // After a restart the job has moved on to a checkpoint of its own.
    const StatePath shown(canonicalStatePath(stats.restored->path));
    const StatePath asked(canonicalStatePath(spec.restorePath));
    const bool same =
        shown.isSameAs(asked) || (asked.scheme.isEmpty() && shown.path.endsWith(u'/' + asked.path));
    return same || shown.checkpointJob() == job ? QString() : "it restored "_L1 + maskSecrets(shown.text());
}

Task<Outcome> JobWatch::run(OperationContext* context) const
{
    const QString aside =
        requestError.isEmpty() ? QString() : " Flink also answered with an error: "_L1 + requestError;
    const QString path = spec.masked().restorePath;
    const Pace& pace = context->pace();
    std::vector<JobException> failed;
    Instant failuresReadAt;
    for (int looksUp = 0;;) {
        AWAIT(context->serveCheckpointRequest(job));
        const auto details = AWAIT(context->lookAtKnown(job));
        if (!details)
            co_return Outcome::failed(
                u"Flink accepted the job, but no longer knows it. Its JobManager may have restarted."_s);
        const QString name = u'"' + singleLine(details->name, 100) + u'"';
        if (details->state.isFinished())
            co_return Outcome::converged(name + " ran to its end."_L1 + aside);
        if (details->state.isCanceled())
            co_return Outcome::failed(name + " was cancelled before Drey saw it run."_L1);
        // A job that crashes on its first record is RUNNING for a moment.
        looksUp = details->isFullyUp() ? looksUp + 1 : 0;
        const bool hasLasted = looksUp > 5 || (looksUp > 0 && details->answeredAt && details->runningSince &&
                                               *details->answeredAt - *details->runningSince >= 2s);
        if (details->state.isFailed() || (!hasLasted && now() - failuresReadAt > pace.sideFacts / 2)) {
            failed = AWAIT(failures(context, details->state));
            failuresReadAt = now();
        }
        if (details->state.isFailed())
            co_return Outcome::failed(u"%1 failed. %2"_s.arg(name, causeOf(failed)).trimmed());
        if (mustProveItself && std::ssize(failed) >= mostFailures)
            co_return Outcome::failed(u"%1 keeps failing. %2"_s.arg(name, causeOf(failed)));

        Progress progress{u"Starting"_s,
                          details->state.isRunning() ? details->tasksUpText() + " up"_L1 : details->state.name};
        if (!failed.empty() && !hasLasted)
            progress = {u"The job fails and restarts"_s, causeOf(failed)};
        else if (details->state.isCreated())
            progress = {u"Waiting for slots"_s};
        Result<CheckpointStats> stats;
        if (hasLasted)
            stats = AWAIT(context->flink().checkpoints(job));
        if (hasLasted && (stats || (path.isEmpty() && !mustProveItself))) {
            const QString runs = describe(*details, spec);
            const QString wrong = wrongRestore(stats.value_or(CheckpointStats()));
            const QString restored = runs + (path.isEmpty() ? QString() : ", restored from "_L1 + path);
            if (!wrong.isEmpty() && looksUp > pace.lostAfter / pace.observe)
                co_return Outcome::failed(u"%1, but not from %2: %3."_s.arg(runs, path, wrong));
            if (wrong.isEmpty() && !mustProveItself)
                co_return Outcome::converged(restored + u'.' + aside);
            if (wrong.isEmpty() && stats->completed > 0 && stats->latestCompleted)
                co_return Outcome::converged(u"%1, and has completed checkpoint %2.%3"_s.arg(
                    restored, QString::number(stats->latestCompleted->id), aside));
            const auto isFailure = [](const Checkpoint& each) {
                return each.status == Checkpoint::Status::Failed;
            };
            if (wrong.isEmpty() && std::ranges::count_if(stats->history, isFailure) >= mostFailures)
                co_return Outcome::failed(u"%1 cannot complete a checkpoint. %2"_s.arg(
                    name, sentence(std::ranges::find_if(stats->history, isFailure)->failure)));
            progress = {wrong.isEmpty() ? u"Waiting for the first checkpoint"_s
                                        : u"Waiting for Flink to confirm the restore"_s};
            // The job's own interval may be an hour, or off.
            if (wrong.isEmpty() && stats->inProgress == 0 && looksUp % 15 == 5)
                context->requestCheckpoint();
        }
        AWAIT(context->waitFor(progress));
    }
}

} // namespace drey
