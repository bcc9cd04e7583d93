#include "tests/chaos/Referee.h"

#include "core/flink/StatePath.h"
#include "core/operation/Operation.h"
#include "tests/support/Sandbox.h"
#include "tests/support/Test.h"

namespace drey::test {

namespace {

FlinkClient::Route routeTo(const QString& url)
{
    Endpoint endpoint;
    endpoint.base = url;
    return [http = std::make_shared<HttpClient>(endpoint)] {
        return offload([http] { return Result<std::shared_ptr<HttpClient>>(http); });
    };
}

/// What a step of the journal must say before this write goes out.
QString announcementOf(const Request& write)
{
    const QJsonObject body = write.json();
    if (write.method == "PUT")
        return u"^Setting the bounds"_s;
    if (write.method == "PATCH")
        return u"^Asking Flink to cancel|^Cancelling run"_s;
    if (write.path.endsWith("/upload"_L1))
        return u"^Uploading"_s;
    if (write.path.endsWith("/plan"_L1))
        return u"^Having Flink build"_s;
    if (write.path.endsWith("/checkpoints"_L1))
        return u"^Triggering a checkpoint|^Asking for a checkpoint"_s;
    return "^Asking.* "_L1 + body[body.contains("jobId"_L1) ? "jobId" : "triggerId"].toString();
}

bool isSavepointRequest(const Request& write)
{
    return write.path.endsWith("/savepoints"_L1) || write.path.endsWith("/stop"_L1);
}

} // namespace

Referee::Referee(const QString& clusterUrl, const QString& journalPath)
    : m_flink(routeTo(clusterUrl), Pace()), m_database(journalPath), m_journal(m_database)
{}

OperationRecords Referee::records()
{
    const auto read = wait(m_journal.changedSince(0, 1000));
    if (!read)
        foul(read.error().message);
    return read.value_or(OperationRecords());
}

OperationRecords Referee::ofThisCommand()
{
    OperationRecords all = records();
    std::erase_if(all, [this](const OperationRecord& record) { return m_earlier.contains(record.id); });
    return all;
}

bool Referee::hasPending()
{
    return std::ranges::any_of(records(), &OperationRecord::isPending);
}

std::vector<JobSummary> Referee::aliveJobs()
{
    auto jobs = wait(m_flink.jobs()).value();
    std::erase_if(jobs, [](const JobSummary& job) { return job.state.hasEnded(); });
    return jobs;
}

void Referee::begin(const QStringList& command)
{
    m_command = command;
    m_writes.clear();
    m_savepoints.clear();
    for (const OperationRecord& record : records())
        m_earlier << record.id;
    const auto jobs = wait(m_flink.jobs()).value();
    for (const JobSummary& job : jobs)
        m_jobsBefore << job.id;
}

Task<> Referee::seeWrite(Request write, bool isReadOnly)
{
    const QString name = write.method + u' ' + write.path;
    if (isReadOnly)
        foul("A write on a read-only profile: "_L1 + name);
    m_writes << write;
    const QString wanted = announcementOf(write);
    qsizetype unannounced = std::ranges::count(m_writes, wanted, announcementOf);
    const auto recorded = AWAIT(m_journal.changedSince(0, 1000));
    for (const OperationRecord& record : recorded.value_or(OperationRecords())) {
        for (const OperationStep& step : record.steps)
            unannounced -=
                int{!m_earlier.contains(record.id) && step.text.contains(QRegularExpression(wanted))};
    }
    if (unannounced > 0)
        foul("A write went out unrecorded: "_L1 + name);
    if (!write.path.endsWith("/run"_L1))
        co_return;
    const auto jobs = AWAIT(m_flink.jobs());
    for (const JobSummary& job : jobs.value()) {
        if (!job.state.hasEnded() && job.id.text() != write.json()["jobId"].toString())
            foul(u"A duplicate job: a run was asked for while %1 is %2"_s.arg(job.id.text(), job.state.name));
    }
}

void Referee::checkVerdicts()
{
    const OperationRecords all = records();
    for (const OperationRecord& known : std::as_const(m_ended)) {
        if (std::ranges::count(all, known) != 1)
            foul("A record was lost or changed: "_L1 + known.title);
    }
    for (const OperationRecord& record : all) {
        if (record.isPending() || m_ended.contains(record.id))
            continue;
        m_ended[record.id] = record;
        ++tally[record.kind + u' ' + verdictName(record.verdict)];
        if (record.verdict == Verdict::Converged)
            checkConverged(record);
    }
}

void Referee::checkConverged(const OperationRecord& record)
{
    const auto expect = [&](bool holds, const QString& fact) {
        if (!holds)
            foul(u"A false \"converged\", for %1: %2"_s.arg(fact, record.reason));
    };
    const JobDetails job = wait(m_flink.job(record.job)).value_or(JobDetails());
    const CheckpointStats stats = wait(m_flink.checkpoints(record.job)).value_or(CheckpointStats());
    const QString path = restoreOperation(record)->path();
    const QString& kind = m_command.first();
    const bool ends = kind == "stop"_L1 || kind == "cancel"_L1;
    if (kind == "savepoint"_L1 || kind == "stop"_L1)
        expect(QFile::exists(StatePath(path).path + "/_metadata"_L1), u"there is no such savepoint"_s);
    expect(ends ? job.state.hasEnded() : job.isFullyUp(), "the job is "_L1 + job.state.name);
    if (kind == "checkpoint"_L1)
        expect(stats.latestCompleted && stats.latestCompleted->triggered >= record.requestedAt,
               u"no checkpoint is that new"_s);
    if (record.kind == "recover"_L1 || record.kind == "upgrade"_L1)
        expect(stats.restored && stats.latestCompleted && !m_jobsBefore.contains(job.id),
               u"no new run has restored and checkpointed"_s);
    if (kind != "rescale"_L1)
        return;
    for (const Vertex& vertex : job.vertices)
        expect(u"all=%1"_s.arg(vertex.runningTasks) == m_command[2],
               u"a vertex runs at %1"_s.arg(vertex.runningTasks));
}

void Referee::checkSavepoints(const QString& recorded)
{
    for (const Request& write : QList(m_writes)) {
        if (!isSavepointRequest(write))
            continue;
        Result<TriggerResult> result;
        eventually([&] {
            result = wait(m_flink.snapshotResult(JobId::orEmpty(write.path.mid(6, 32)), SnapshotKind::Savepoint,
                                                 write.json()["triggerId"].toString()));
            return !result || result->isDone;
        });
        // Flink does not know a request that was dropped.
        if (result ? !result->isDone : !result.error().isAnswer())
            foul(u"The cluster does not say what became of a savepoint"_s);
        if (!result || result->path.isEmpty())
            continue;
        m_savepoints << canonicalStatePath(result->path);
        if (!recorded.contains(result->path))
            foul("The journal lacks the savepoint "_L1 + result->path);
    }
}

void Referee::checkRestore(const Request& run)
{
    const QString path = run.json()["savepointPath"].toString();
    if (m_command.first() == "submit"_L1)
        return;
    if (path.isEmpty())
        return foul(u"A silent start from empty state"_s);
    const QString newest =
        m_command.first() == "recover"_L1 ? m_newestPoint : m_savepoints.value(0, u"its savepoint"_s);
    ++tally[newest.isEmpty() ? u"restores with no newest point to compare"_s : u"restores compared"_s];
    if (!newest.isEmpty() && canonicalStatePath(path) != newest)
        foul(u"A start from %1, not from %2"_s.arg(path, newest));
}

void Referee::noteNewestPoint()
{
    const auto jobs = wait(m_flink.jobs()).value();
    if (jobs.empty())
        return;
    const CheckpointStats stats = wait(m_flink.checkpoints(jobs.front().id)).value_or(CheckpointStats());
    const Checkpoint newest =
        std::ranges::max(stats.latestCompleted.value_or(Checkpoint()),
                         stats.latestSavepoint.value_or(Checkpoint()), {}, &Checkpoint::id);
    const QString path = newest.path.isEmpty() && stats.restored ? stats.restored->path : newest.path;
    m_newestPoint = jobs.front().state.hasEnded() && !path.isEmpty() ? canonicalStatePath(path) : QString();
}

void Referee::checkAftermath()
{
    checkVerdicts();
    const OperationRecords own = ofThisCommand();
    QString recorded;
    for (const OperationRecord& record : own)
        recorded += record.reason + stepsOf(record);
    checkSavepoints(recorded);
    for (const Request& write : std::as_const(m_writes)) {
        if (write.path.endsWith("/run"_L1))
            checkRestore(write);
    }
    const auto alive = aliveJobs();
    if (alive.size() > 1)
        foul(u"A duplicate job: %1 are alive"_s.arg(alive.size()));
    const auto all = [&](const QString& claim) {
        return std::ranges::all_of(own, [&](const OperationRecord& record) {
            return record.verdict == Verdict::Refused || record.reason.contains(QRegularExpression(claim));
        });
    };
    if (all(u"Nothing was changed"_s) && !m_writes.isEmpty())
        foul(u"The journal says that nothing was changed, after a write"_s);
    if (all(u"^No job was started|No new run was started|No job runs now"_s) && !alive.empty() &&
        !m_jobsBefore.contains(alive.front().id))
        foul(u"The journal says that no job was started, and one is alive"_s);
    noteNewestPoint();
}

QString Referee::story()
{
    QString text;
    for (const OperationRecord& record : records())
        text.prepend(u"== %1\n%2%3\n"_s.arg(record.title, stepsOf(record), textOf(record)));
    return text;
}

} // namespace drey::test
