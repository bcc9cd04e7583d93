#include "core/operation/JobLaunch.h"

#include "core/base/Arguments.h"
#include "core/base/Files.h"
#include "core/base/Format.h"
#include "core/base/Redaction.h"
#include "core/operation/JobWatch.h"
#include "core/operation/PythonJob.h"
#include "core/operation/kubernetes/NativeCluster.h"

#include <QFileInfo>
#include <QJsonDocument>

namespace drey {

namespace {

constexpr int mostRunRequests = 3;
constexpr int mostUploads = 3;

/// Flink takes any upload, and fails only when it is run.
Result<> checkFile(const QString& path, bool isScript)
{
    constexpr qint64 longestZipTrailer = 22 + 65535;
    QFile file(path);
    TRY(openForReading(file));
    file.seek(std::max<qint64>(0, file.size() - longestZipTrailer));
    if (!isScript && !file.readAll().contains("PK\x05\x06"))
        return fail(ErrorKind::BadInput,
                    u"%1 is not a jar, or is cut off. Build it again, or choose another."_s.arg(path));
    return {};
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
      m_parent(JobId::orEmpty(saved["parent"].toString())),
      m_name(saved["name"].toString()),
      m_requests(saved["requests"].toInt()),
      m_firstRequestAt(instantFromJson(saved["firstRequestAt"])),
      m_error(saved["error"].toString()),
      m_exists(saved["exists"].toBool()),
      m_createsRole(saved["createsRole"].toBool()),
      m_isCreated(saved["isCreated"].toBool())
{}

QJsonObject JobLaunch::save() const
{
    return {{"job", m_job.text()},
            {"spec", spec().toJson()},
            {"secretKey", m_secretKey},
            {"jarDigest", m_jarDigest},
            {"jarId", m_jarId},
            {"parent", m_parent.text()},
            {"name", m_name},
            {"requests", m_requests},
            {"firstRequestAt", instantToJson(m_firstRequestAt)},
            {"error", m_error},
            {"exists", m_exists},
            {"createsRole", m_createsRole},
            {"isCreated", m_isCreated}};
}

QString JobLaunch::jarName() const
{
    return QFileInfo(m_spec.jar).fileName();
}

void JobLaunch::continues(const Run& former, const QString& digest)
{
    m_parent = former.job;
    m_name = former.name;
    m_jarDigest = digest;
}

Task<Result<QString>> JobLaunch::localFile(Stores stores) const
{
    return offload([jars = stores.jars, spec = m_spec, digest = m_jarDigest]() -> Result<QString> {
        if (spec.isCluster())
            return QString();
        if (spec.isOnCluster)
            return jars.emptyJar();
        return digest.isEmpty() ? spec.jar : jars.find(digest, spec.jar);
    });
}

Task<QStringList> JobLaunch::plan(Plan* plan, PlanInput input)
{
    if (QJsonDocument(m_spec.toJson()).toJson().contains(secretMask.data()))
        plan->block(
            u"A secret of the job stands as %1, because the keychain does not have it. Unlock the keychain, or enter the value again."_s
                .arg(secretMask));
    if (m_spec.allowNonRestoredState && !m_spec.restorePath.isEmpty())
        plan->warn(u"State that no operator of this job claims will be dropped."_s);
    if (m_spec.isCluster())
        co_return AWAIT(planCluster(plan, input));
    Result<> usable;
    if (m_spec.jar.isEmpty()) {
        usable = fail(
            ErrorKind::BadInput,
            m_parent.isEmpty()
                ? u"Choose the job's jar."_s
                : u"Drey did not submit this job, so it needs the jar (--jar), with the entry class and the arguments that the job had."_s);
    } else if (m_spec.isOnCluster && !m_spec.isPython()) {
        usable =
            fail(ErrorKind::BadInput,
                 u"Only a Python script can be run from the cluster's side. Choose a jar on this computer."_s);
    } else if (!m_spec.isOnCluster) {
        const auto file = AWAIT(localFile(input.stores));
        usable = AWAIT(offload([file, isScript = m_spec.isPython()] {
            return file.and_then([isScript](const QString& path) { return checkFile(path, isScript); });
        }));
    }
    if (!usable)
        plan->block(usable.error().message);

    const JobSpec shown = spec();
    QStringList steps;
    QString run = shown.entryClass.isEmpty() ? u"Run its main class"_s : "Run "_L1 + shown.entryClass;
    if (shown.isOnCluster) {
        run = u"Have the JobManager run its script %1"_s.arg(shown.jar);
    } else if (shown.isPython()) {
        run = u"Run %1 through %2"_s.arg(jarName(), input.cluster->profile().flinkCli);
        if (const auto why = whyNotThroughCli(m_spec, input.cluster->profile()))
            plan->block(*why);
        if (!shown.settings.contains(u"execution.checkpointing.interval"_s))
            plan->warn(
                u"The Flink CLI uses its own configuration, not the cluster's. Unless that or the script turns checkpoints on, set execution.checkpointing.interval."_s);
    } else {
        steps << (m_jarDigest.isEmpty() ? u"Upload %1."_s : u"Upload %1, as Drey kept it."_s).arg(jarName());
    }
    if (!shown.arguments.isEmpty())
        run += " with "_L1 + singleLine(joinArguments(shown.arguments));
    run += shown.restorePath.isEmpty() ? u", from empty state"_s : ", restoring "_L1 + shown.restorePath;
    co_return steps << run + (m_parent.isEmpty() ? u"."_s : u", under a fresh job ID."_s);
}

Task<Result<>> JobLaunch::prepare(Stores stores)
{
    if (!m_spec.isOnCluster && !m_spec.isCluster()) {
        m_spec.jar = QFileInfo(m_spec.jar).absoluteFilePath();
        const auto file = AWAIT(localFile(stores));
        CO_TRY(file);
        const auto digest = AWAIT(offload([jars = stores.jars, path = *file] { return jars.keep(path); }));
        CO_TRY(digest);
        m_jarDigest = *digest;
    }
    m_secretKey = AWAIT(stores.secrets->keepSpec(m_spec));
    co_return {};
}

Task<Result<>> JobLaunch::unmask(OperationContext* context)
{
    if (!m_isWhole) {
        const auto whole = AWAIT(context->stores().secrets->unmaskSpec(m_spec, m_secretKey));
        CO_TRY(whole);
        m_spec = *whole;
        m_isWhole = true;
    }
    co_return {};
}

Task<Result<>> JobLaunch::checkReady(OperationContext* context)
{
    const auto file = AWAIT(localFile(context->stores()));
    CO_TRY(file);
    co_return AWAIT(unmask(context));
}

Task<Result<>> JobLaunch::rehearse(OperationContext* context)
{
    auto done = AWAIT(checkReady(context));
    if (!done || m_spec.isPython() || m_spec.isCluster())
        co_return done;
    done = AWAIT(upload(context));
    if (done)
        done = AWAIT(context->beforeWrite(u"Having Flink build the new job's graph"_s));
    if (done)
        done = AWAIT(context->flink().rehearse(m_jarId, m_spec));
    co_return done.map_error(
        [this](const Error& error) { return Error{error.kind, scrub(error.message, m_spec.secrets())}; });
}

Task<Result<>> JobLaunch::recordRun(OperationContext* context)
{
    Run news = Run::of(m_job, context->cluster()->profile());
    news.name = m_name;
    news.parent = m_parent;
    news.started = now();
    news.origin = spec().restorePath.isEmpty() ? QString() : canonicalStatePath(spec().restorePath);
    news.kept = {spec(), m_secretKey, m_jarDigest};
    news.learn(spec().settings);
    return context->stores().runs->remember({news});
}

Task<Outcome> JobLaunch::run(OperationContext* context)
{
    if (m_spec.isCluster())
        co_return AWAIT(runCluster(context));
    std::optional<Outcome> ended;
    if (!wasRequested()) {
        auto ready = AWAIT(recordRun(context));
        if (ready && !m_isUploaded && (m_spec.isOnCluster || !m_spec.isPython()))
            ready = AWAIT(upload(context));
        if (!ready)
            co_return notStarted(ready.error().message);
        ended = AWAIT(request(context));
    }
    if (!ended && !m_exists)
        ended = AWAIT(find(context));
    if (ended)
        co_return *ended;
    co_return AWAIT(watch(context));
}

Task<Outcome> JobLaunch::watch(OperationContext* context)
{
    AWAIT(context->remember(m_job));
    // The secrets are needed to keep them out of the job's failures.
    AWAIT(unmask(context));
    const JobWatch watching{m_job, m_spec, m_error, !m_parent.isEmpty()};
    const Outcome outcome = AWAIT(watching.run(context));
    AWAIT(context->remember(m_job));
    co_return outcome;
}

Task<Result<>> JobLaunch::upload(OperationContext* context)
{
    const auto file = AWAIT(localFile(context->stores()));
    CO_TRY(file);
    const QString step = m_spec.isOnCluster ? u"Uploading an empty jar, which Flink needs to run a script"_s
                                            : "Uploading "_L1 + jarName();
    Result<QString> uploaded;
    // A second copy does no harm, and a job that waits for its next run is down.
    for (int left = m_parent.isEmpty() ? 1 : mostUploads; left-- > 0;) {
        const auto allowed = AWAIT(context->beforeWrite(step));
        CO_TRY(allowed);
        uploaded = AWAIT(context->flink().uploadJar(*file, jarName(), context->transferProgress(step)));
        if (uploaded || !uploaded.error().leavesOutcomeUnknown() || left == 0)
            break;
        AWAIT(context->waitFor({u"The upload did not get through"_s, uploaded.error().message}));
    }
    if (!uploaded)
        co_return fail(uploaded.error().kind, "The upload failed: "_L1 + uploaded.error().message);
    m_jarId = *uploaded;
    m_isUploaded = true;
    co_return {};
}

Task<Result<JobId>> JobLaunch::send(OperationContext* context)
{
    if (!m_spec.isPython() || m_spec.isOnCluster)
        co_return AWAIT(
            context->flink().run(m_jarId, m_job, m_spec.isOnCluster ? asPythonDriver(m_spec) : m_spec));
    const auto script = AWAIT(localFile(context->stores()));
    CO_TRY(script);
    // Beside the original are the modules that it imports, so the copy serves only when that has changed.
    const auto digest =
        AWAIT(offload([path = m_spec.jar] { return hashFile(path, QCryptographicHash::Sha256); }));
    const Profile profile = context->cluster()->profile();
    Command command =
        cliCommand(m_spec, digest == m_jarDigest ? m_spec.jar : *script, m_job, profile, profile.url);
    command.deadline = context->pace().runRequest;
    const auto output = AWAIT(runCommand(command));
    if (!output && output.error().kind == ErrorKind::Rejected)
        co_return fail(ErrorKind::Rejected, causeInCliOutput(output.error().message));
    CO_TRY(output);
    if (!output->contains(m_job.text()))
        co_return fail(ErrorKind::Rejected, u"The script ended without submitting a job under Drey's ID."_s);
    co_return m_job;
}

Task<std::optional<Outcome>> JobLaunch::request(OperationContext* context)
{
    const bool isFirst = !wasRequested();
    auto allowed = AWAIT(unmask(context));
    ++m_requests;
    m_firstRequestAt = m_firstRequestAt.value_or(now());
    if (allowed)
        allowed = AWAIT(context->beforeWrite(
            (isFirst ? u"Asking Flink to run it as job %1"_s : u"Asking again, under the same job ID %1"_s)
                .arg(m_job.text())));
    Result<JobId> answer = allowed.map([] { return JobId(); });
    if (answer)
        answer = AWAIT(send(context));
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
        co_return notStarted(allowed ? u"The cluster already has a job with the ID %1."_s.arg(m_job.text())
                                     : error.message);
    if (error.isAnswer()) {
        m_error = error.message +
                  (m_spec.isOnCluster ? u" The JobManager's log has Python's own output."_s : QString());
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

Task<Result<>> JobLaunch::retire(OperationContext* context)
{
    if (m_spec.isCluster())
        co_return AWAIT(native::remove(context, m_job));
    const Pace& pace = context->pace();
    for (auto looks = 0; wasRequested(); ++looks) {
        const auto job = AWAIT(context->look(m_job));
        if (!job || job->state.hasEnded())
            break;
        if (looks % (pace.sideFacts / pace.observe) == 0 && job->state.name != "CANCELLING"_L1) {
            auto sent = AWAIT(context->beforeWrite("Cancelling run "_L1 + m_job.shortText()));
            if (sent)
                sent = AWAIT(context->flink().cancel(m_job));
            if (!sent && !sent.error().leavesOutcomeUnknown() && !sent.error().isAnswer())
                co_return sent;
        }
        AWAIT(context->waitFor({u"Waiting for the new run to end"_s}));
    }
    AWAIT(context->remember(m_job));
    co_return {};
}

} // namespace drey
