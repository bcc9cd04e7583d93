#include "tests/chaos/ModelFlink.h"

#include "tests/support/MadeUpMetadata.h"
#include "tests/support/Test.h"

namespace drey::test {

namespace {

constexpr Millis longestMove = 200ms;
constexpr qsizetype checkpointsKept = 3;

bool hasEnded(const FakeFlink::Job& job)
{
    return JobState{job.state}.hasEnded();
}

} // namespace

ModelFlink::ModelFlink(quint32 seed) : m_dice(seed)
{
    settings[u"state.checkpoints.dir"_s] = "file://"_L1 + m_folder.path();
    settings[u"state.savepoints.dir"_s] = "file://"_L1 + m_folder.path();
}

void ModelFlink::forgetJobs()
{
    m_moves.emplace();
    m_lives.clear();
    jobs.clear();
}

Task<Reply> ModelFlink::answer(Request request)
{
    freeSlots = totalSlots;
    for (const Job& job : jobs)
        freeSlots -= hasEnded(job) ? 0 : job.vertices.front().parallelism;
    if (request.is("POST", u"/run"_s) || request.is("POST", u"/plan"_s))
        co_return AWAIT(runJar(request));
    const auto life = m_lives.find(JobId::orEmpty(request.path.mid(6, 32)));
    if (const auto reply = life == m_lives.end() ? std::nullopt : answerFor(life->second, request))
        co_return *reply;
    co_return AWAIT(FakeFlink::answer(request));
}

Task<Reply> ModelFlink::runJar(Request request)
{
    AWAIT(delay(m_dice.upTo(longestMove)));
    const QJsonObject body = request.json();
    const QString argument = body["programArgsList"][0].toString();
    if (!argument.isEmpty() && argument != "--crash-while"_L1)
        co_return Reply::error(400, u"IllegalArgumentException: The job takes no "_s + argument);
    if (request.path.endsWith("/plan"_L1))
        co_return Reply();
    const Reply reply = AWAIT(FakeFlink::answer(request));
    if (reply.status != 200)
        co_return reply;
    Job& job = jobs.back();
    job.state = u"CREATED"_s;
    job.runningSince = now();
    for (Vertex& vertex : job.vertices)
        vertex = {vertex.name, body["parallelism"].toInt(1), 0, body["parallelism"].toInt(1)};
    const Life life{&job, m_numbers.value(job.restoredPath) + 1, !argument.isEmpty()};
    m_moves->spawn(live(&m_lives.emplace(job.id, life).first->second));
    co_return reply;
}

std::optional<Reply> ModelFlink::answerFor(Life& life, const Request& request)
{
    const QString kind = request.path.section(u'/', 3, 3);
    const QString item = request.path.section(u'/', 4);
    if (request.method != "GET" && hasEnded(*life.job) &&
        !life.triggered.contains(request.json()["triggerId"].toString()))
        return Reply::error(request.method == "PATCH" ? 409 : 404, u"The job has ended."_s);
    if (request.method == "PATCH") {
        m_moves->spawn(cancel(life.job));
        return Reply{202};
    }
    if (request.method == "POST") {
        const QString trigger = request.json()["triggerId"].toString();
        if (!life.triggered.contains(trigger))
            m_moves->spawn(snapshot(&life, trigger, kind));
        return Reply::of(QJsonObject{{"request-id", trigger}}, 202);
    }
    if (request.method == "PUT")
        m_moves->spawn(rescale(life.job));
    if (kind == "exceptions"_L1) {
        QJsonArray entries;
        while (entries.size() < std::min(life.failures, 16))
            entries << QJsonObject{{"stacktrace", "IllegalStateException: Asked to crash"}};
        return Reply::of(QJsonObject{{"exceptionHistory", QJsonObject{{"entries", entries}}}});
    }
    if (kind == "checkpoints"_L1 && item.isEmpty())
        return Reply::of(statsOf(life));
    if (item.isEmpty() || item == "config"_L1)
        return std::nullopt;
    if (!life.triggered.contains(item))
        return Reply::error(404, u"There is no operation with that trigger."_s);
    const QJsonObject result = life.triggered[item];
    return Reply::of(
        QJsonObject{{"status", QJsonObject{{"id", result.isEmpty() ? "IN_PROGRESS" : "COMPLETED"}}},
                    {"operation", result}});
}

Task<> ModelFlink::live(Life* life)
{
    Job& job = *life->job;
    AWAIT(delay(m_dice.upTo(longestMove)));
    while (job.state != "CANCELLING"_L1 && !hasEnded(job)) {
        if (job.state == "CREATED"_L1) {
            job.rescale(totalSlots);
        } else if (life->crashes) {
            ++life->failures;
            job.state = u"CREATED"_s;
        } else if (job.state == "RUNNING"_L1) {
            writePoint(*life, false);
        }
        AWAIT(delay(20ms + m_dice.upTo(longestMove)));
    }
}

Task<> ModelFlink::cancel(Job* job)
{
    job->state = u"CANCELLING"_s;
    AWAIT(delay(m_dice.upTo(longestMove)));
    job->state = u"CANCELED"_s;
}

Task<> ModelFlink::rescale(Job* job)
{
    AWAIT(delay(10ms + m_dice.upTo(longestMove / 2)));
    if (m_dice.chance(15))
        totalSlots = std::max(job->vertices.front().parallelism, job->vertices.front().wanted - 1);
    const auto differs = [this](const Vertex& each) {
        return each.parallelism != std::min(each.wanted, totalSlots);
    };
    if (job->state != "RUNNING"_L1 || std::ranges::none_of(job->vertices, differs))
        co_return;
    job->state = u"RESTARTING"_s;
    AWAIT(delay(m_dice.upTo(longestMove)));
    if (job->state == "RESTARTING"_L1)
        job->rescale(totalSlots);
}

Task<> ModelFlink::snapshot(Life* life, QString trigger, QString kind)
{
    life->triggered[trigger] = {};
    AWAIT(delay(m_dice.upTo(longestMove)));
    if (life->job->state != "RUNNING"_L1 || m_dice.chance(10)) {
        life->triggered[trigger] = {
            {"failure-cause", QJsonObject{{"stack-trace", "CheckpointException: Declined"}}}};
        co_return;
    }
    const QJsonObject point = writePoint(*life, kind != "checkpoints"_L1);
    life->triggered[trigger] = kind == "checkpoints"_L1 ? QJsonObject{{"checkpointId", point["id"]}}
                                                        : QJsonObject{{"location", point["external_path"]}};
    if (kind != "stop"_L1)
        co_return;
    life->job->state = u"FINISHING"_s;
    AWAIT(delay(m_dice.upTo(longestMove)));
    life->job->state = u"FINISHED"_s;
}

QJsonObject ModelFlink::writePoint(Life& life, bool isSavepoint)
{
    const int number = life.nextNumber++;
    const QString job = life.job->id.text();
    const QString folder =
        m_folder.filePath(isSavepoint ? u"savepoint-%1-%2"_s.arg(job.left(6), randomId().left(12))
                                      : u"%1/chk-%2"_s.arg(job).arg(number));
    put(folder + "/_metadata"_L1, madeUpMetadata(number));
    m_numbers["file:"_L1 + folder] = number;
    life.points.prepend({{"id", number},
                         {"status", "COMPLETED"},
                         {"is_savepoint", isSavepoint},
                         {"trigger_timestamp", toEpochMs(now())},
                         {"end_to_end_duration", 1},
                         {"external_path", "file:"_L1 + folder}});
    qsizetype checkpoints = 0;
    life.points.removeIf([&](const QJsonObject& point) {
        return !point["is_savepoint"].toBool() && ++checkpoints > checkpointsKept &&
               QDir(point["external_path"].toString().mid(5)).removeRecursively();
    });
    return life.points.first();
}

QJsonObject ModelFlink::statsOf(const Life& life) const
{
    QJsonObject latest;
    QJsonArray history;
    for (const QJsonObject& point : life.points) {
        history << point;
        if (const QString key = point["is_savepoint"].toBool() ? u"savepoint"_s : u"completed"_s;
            !latest.contains(key))
            latest[key] = point;
    }
    if (const QString& path = life.job->restoredPath; !path.isEmpty())
        latest["restored"] = QJsonObject{{"id", m_numbers.value(path)}, {"external_path", path}};
    return {{"counts", QJsonObject{{"completed", history.size()}}}, {"latest", latest}, {"history", history}};
}

} // namespace drey::test
