#include "core/operation/JobLaunch.h"

#include "core/base/Files.h"
#include "core/base/Format.h"
#include "core/base/Redaction.h"
#include "core/flink/StatePath.h"

#include <QFileInfo>

namespace drey {

namespace {

constexpr int mostRunRequests = 3;

/// Flink takes any upload, and fails only when it is run.
Result<> checkJar(const QString& path)
{
    constexpr qint64 longestZipTrailer = 22 + 65535;
    if (path.isEmpty())
        return fail(ErrorKind::BadInput, u"Choose the job's jar."_s);
    QFile file(path);
    TRY(openForReading(file));
    file.seek(std::max<qint64>(0, file.size() - longestZipTrailer));
    if (!file.readAll().contains("PK\x05\x06"))
        return fail(ErrorKind::BadInput,
                    u"%1 is not a jar, or is cut off. Build it again, or choose another."_s.arg(path));
    return {};
}

Task<Result<QString>> digestOf(QString path)
{
    return offload([path] { return hashFile(path, QCryptographicHash::Sha256); });
}

Outcome notStarted(const QString& cause)
{
    return Outcome::failed(u"No job was started. "_s + cause);
}

} // namespace

JobLaunch::JobLaunch(JobId job, JobSpec spec) : m_job(std::move(job)), m_spec(std::move(spec)), m_isWhole(true)
{}

JobLaunch::JobLaunch(const QJsonObject& saved)
    : m_job(JobId::orEmpty(saved["job"].toString())),
      m_spec(JobSpec::fromJson(saved["spec"].toObject())),
      m_isWhole(false),
      m_secretKey(saved["secretKey"].toString()),
      m_jarDigest(saved["jarDigest"].toString()),
      m_jarId(saved["jarId"].toString()),
      m_requests(saved["requests"].toInt()),
      m_firstRequestAt(instantFromJson(saved["firstRequestAt"])),
      m_error(saved["error"].toString()),
      m_exists(saved["exists"].toBool())
{}

QJsonObject JobLaunch::save() const
{
    return {{"job", m_job.text()},
            {"spec", spec().toJson()},
            {"secretKey", m_secretKey},
            {"jarDigest", m_jarDigest},
            {"jarId", m_jarId},
            {"requests", m_requests},
            {"firstRequestAt", instantToJson(m_firstRequestAt)},
            {"error", m_error},
            {"exists", m_exists}};
}

QString JobLaunch::jarName() const
{
    return QFileInfo(m_spec.jar).fileName();
}

Task<Result<>> JobLaunch::checkInput()
{
    return offload([jar = m_spec.jar] { return checkJar(jar); });
}

Task<Result<>> JobLaunch::prepare(Stores stores)
{
    m_spec.jar = QFileInfo(m_spec.jar).absoluteFilePath();
    const auto digest = AWAIT(digestOf(m_spec.jar));
    CO_TRY(digest);
    m_jarDigest = *digest;
    m_secretKey = AWAIT(stores.secrets->keepSpec(m_spec));
    co_return {};
}

Task<Result<JobSpec>> JobLaunch::wholeSpec(OperationContext* context)
{
    if (!m_isWhole) {
        const auto whole = AWAIT(context->stores().secrets->unmaskSpec(m_spec, m_secretKey));
        CO_TRY(whole);
        m_spec = *whole;
        m_isWhole = true;
    }
    co_return m_spec;
}

Task<Outcome> JobLaunch::run(OperationContext* context)
{
    std::optional<Outcome> ended;
    if (!wasRequested()) {
        // A jar that an earlier Drey uploaded is gone if the JobManager has restarted since.
        ended = AWAIT(upload(context));
        if (!ended)
            ended = AWAIT(request(context));
    }
    if (!ended && !m_exists)
        ended = AWAIT(find(context));
    if (ended)
        co_return *ended;
    co_return AWAIT(watch(context));
}

Task<std::optional<Outcome>> JobLaunch::upload(OperationContext* context)
{
    const auto digest = AWAIT(digestOf(m_spec.jar));
    if (!digest)
        co_return notStarted(digest.error().message);
    if (*digest != m_jarDigest)
        co_return notStarted(u"%1 has changed since it was submitted. Submit it again."_s.arg(m_spec.jar));
    const QString step = "Uploading "_L1 + jarName();
    const auto allowed = AWAIT(context->beforeWrite(step));
    if (!allowed)
        co_return notStarted(allowed.error().message);
    int shownPercent = -1;
    const auto uploaded =
        AWAIT(context->flink().uploadJar(m_spec.jar, jarName(), [&](qint64 done, qint64 total) {
            const int percent = static_cast<int>(done * 100 / total);
            if (std::exchange(shownPercent, percent) != percent)
                context->show(
                    {step, u"%1 of %2"_s.arg(formatBytes(done), formatBytes(total)), percent / 100.0});
        }));
    if (!uploaded)
        co_return notStarted("The upload failed: "_L1 + uploaded.error().message);
    m_jarId = *uploaded;
    co_return std::nullopt;
}

Task<std::optional<Outcome>> JobLaunch::request(OperationContext* context)
{
    const bool isFirst = !wasRequested();
    const auto whole = AWAIT(wholeSpec(context));
    ++m_requests;
    m_firstRequestAt = m_firstRequestAt.value_or(now());
    Result<JobId> answer = whole.map([](const JobSpec&) { return JobId(); });
    if (answer) {
        const auto allowed = AWAIT(context->beforeWrite(
            (isFirst ? u"Asking Flink to run it as job %1"_s : u"Asking again, under the same job ID %1"_s)
                .arg(m_job.text())));
        answer = allowed.map([] { return JobId(); });
    }
    if (answer)
        answer = AWAIT(context->flink().run(m_jarId, m_job, *whole));

    if (answer || (answer.error().kind == ErrorKind::Conflict && !isFirst)) {
        // A main() that sets its own job ID wins over the request.
        m_job = answer.value_or(m_job);
        m_exists = true;
        AWAIT(context->note(answer ? u"Flink accepted job %1"_s.arg(m_job.text())
                                   : u"Flink has the job already"_s));
        co_return std::nullopt;
    }
    const Error error{answer.error().kind, scrub(answer.error().message, m_spec.secrets())};
    if (error.kind == ErrorKind::Conflict)
        co_return notStarted(u"The cluster already has a job with the ID %1."_s.arg(m_job.text()));
    if (error.isAnswer()) {
        m_error = error.message;
        AWAIT(context->note("Flink answered with an error: "_L1 + m_error));
    } else if (isFirst && !error.leavesOutcomeUnknown()) {
        co_return notStarted(error.message);
    } else {
        AWAIT(context->note("Outcome unknown: "_L1 + error.message));
    }
    co_return std::nullopt;
}

Task<std::optional<Outcome>> JobLaunch::find(OperationContext* context)
{
    const Pace& pace = context->pace();
    // Counted in answers, not in time, so that an outage is never a reason to write.
    const auto patience = pace.resendAfter / pace.observe;
    for (auto denials = 0; !m_exists; ++denials) {
        const auto job = AWAIT(context->look(m_job));
        if (job) {
            m_exists = true;
            AWAIT(context->note(u"Found the job by its ID"_s));
            break;
        }
        // An error is final for its own request, but an earlier one's main() may still be on its way.
        if (!m_error.isEmpty() && m_requests == 1)
            co_return notStarted(m_error);
        const bool mayAskAgain =
            m_error.isEmpty() && now() - m_firstRequestAt.value_or(now()) < pace.resendWithin;
        if (denials >= patience && !mayAskAgain)
            co_return Outcome::failed(
                u"The cluster has no job %1. It never started, or has ended and been forgotten; "
                "check before you submit again. %2"_s.arg(m_job.text(), m_error)
                    .trimmed());
        if (denials >= patience && m_requests < mostRunRequests) {
            denials = 0;
            AWAIT(request(context));
        } else {
            AWAIT(context->waitFor({u"Outcome unknown"_s, u"looking for job %1"_s.arg(m_job.text())}));
        }
    }
    co_return std::nullopt;
}

Task<QString> JobLaunch::failureCause(OperationContext* context, JobState state)
{
    AWAIT(wholeSpec(context));
    const auto exceptions = AWAIT(context->flink().exceptions(m_job, state));
    if (!exceptions || exceptions->empty())
        co_return m_error;
    co_return sentence(scrub(exceptions->front().rootCause, m_spec.secrets()));
}

Task<Result<QString>> JobLaunch::checkRestore(OperationContext* context)
{
    const auto stats = AWAIT(context->flink().checkpoints(m_job));
    CO_TRY(stats);
    if (!stats->restored)
        co_return u"Flink reports no restored state"_s;
    // After a restart the job has moved on to a checkpoint of its own.
    const QString path = canonicalStatePath(stats->restored->path);
    if (path.section(u':', 1).endsWith(canonicalStatePath(m_spec.restorePath).section(u':', -1)) ||
        path.contains(m_job.text()))
        co_return QString();
    co_return "it restored "_L1 + maskSecrets(path);
}

Task<Outcome> JobLaunch::watch(OperationContext* context)
{
    const QString aside = m_error.isEmpty() ? QString() : " Flink also answered with an error: "_L1 + m_error;
    const Pace& pace = context->pace();
    QString lastFailure;
    Instant failureReadAt;
    for (int looksUp = 0;;) {
        const auto job = AWAIT(context->lookAtKnown(m_job));
        if (!job)
            co_return Outcome::failed(
                u"Flink accepted the job, but no longer knows it. Its JobManager may have restarted."_s);
        const QString name = u'"' + singleLine(job->name, 100) + u'"';
        if (job->state.isFinished())
            co_return Outcome::converged(name + " ran to its end."_L1 + aside);
        if (job->state.isCanceled())
            co_return Outcome::failed(name + " was cancelled before Drey saw it run."_L1);
        if (job->state.isFailed()) {
            const QString cause = AWAIT(failureCause(context, job->state));
            co_return Outcome::failed(u"%1 failed. %2"_s.arg(name, cause).trimmed());
        }

        // A job that crashes on its first record is RUNNING for a moment.
        looksUp = job->isFullyUp() ? looksUp + 1 : 0;
        const bool hasLasted = looksUp > 5 || (job->answeredAt && job->runningSince &&
                                               *job->answeredAt - *job->runningSince >= 2s);
        if (looksUp > 0 && hasLasted) {
            QString runs = u"%1 runs with %2"_s.arg(name, job->tasksUpText().section(u' ', 2));
            if (m_spec.parallelism > slotsNeeded(*job))
                runs += u", on %1 rather than the %2 asked for"_s.arg(countOf(slotsNeeded(*job), u"slot"_s),
                                                                      QString::number(*m_spec.parallelism));
            if (m_spec.restorePath.isEmpty())
                co_return Outcome::converged(runs + u'.' + aside);
            const auto instead = AWAIT(checkRestore(context));
            if (instead && instead->isEmpty())
                co_return Outcome::converged(u"%1, restored from %2.%3"_s.arg(runs, spec().restorePath, aside));
            if (instead && looksUp > pace.lostAfter / pace.observe)
                co_return Outcome::failed(
                    u"%1, but not from %2: %3."_s.arg(runs, spec().restorePath, *instead));
            AWAIT(context->waitFor({u"Waiting for Flink to confirm the restore"_s}));
            continue;
        }
        if (looksUp == 0 && now() - failureReadAt > pace.sideFacts / 2) {
            lastFailure = AWAIT(failureCause(context, job->state));
            failureReadAt = now();
        }
        if (!lastFailure.isEmpty() && lastFailure != m_error)
            AWAIT(context->waitFor({u"The job fails and restarts"_s, lastFailure}));
        else if (job->state.isCreated())
            AWAIT(context->waitFor({u"Waiting for slots"_s}));
        else
            AWAIT(context->waitFor(
                {u"Starting"_s, job->state.isRunning() ? job->tasksUpText() + " up"_L1 : job->state.name}));
    }
}

} // namespace drey
