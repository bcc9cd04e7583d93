#include "tests/chaos/ModelFlink.h"

#include "tests/support/MadeUpMetadata.h"
#include "tests/support/Test.h"

#include <QJsonArray>

namespace drey::test {

namespace {

constexpr Millis longestMove = 200ms;
constexpr qsizetype checkpointsKept = 3;

bool hasEnded(const FakeFlink::Job& job)
{
    return JobState{job.state}.hasEnded();
}

QJsonObject planOf(const QString& name)
{
    QJsonArray nodes;
    for (size_t index = 0; index < 3; ++index) {
        QJsonArray inputs;
        if (index > 0)
            inputs << QJsonObject{{"id", FakeFlink::Job::vertexId(index - 1)},
                                  {"ship_strategy", index == 1 ? "HASH" : "FORWARD"}};
        nodes << QJsonObject{{"id", FakeFlink::Job::vertexId(index)},
                             {"parallelism", 1},
                             {"description", u"Step %1<br/>"_s.arg(index)},
                             {"inputs", inputs}};
    }
    return {{"name", name}, {"nodes", nodes}};
}

} // namespace

ModelFlink::ModelFlink(quint32 seed, const QString& stores, bool hasHighAvailability)
    : ReloadingFlink([stores](const QString& name) { return contentOf(stores + u'/' + name); }), m_dice(seed)
{
    settings[u"high-availability.type"_s] = hasHighAvailability ? u"zookeeper"_s : u"NONE"_s;
    settings[u"state.checkpoints.dir"_s] = "file://"_L1 + m_folder.path();
    settings[u"state.savepoints.dir"_s] = "file://"_L1 + m_folder.path();
}

Task<> ModelFlink::restart()
{
    m_moves.emplace();
    std::vector<std::pair<Job, Life>> returning;
    for (const auto& [id, life] : std::exchange(m_lives, {})) {
        if (settings[u"high-availability.type"_s] != "NONE"_L1 && !hasEnded(*life.job))
            returning.emplace_back(*life.job, life);
    }
    jobs.clear();
    load();
    m_isDown = true;
    AWAIT(delay(m_dice.upTo(longestMove)));
    m_isDown = false;
    AWAIT(delay(m_dice.upTo(longestMove)));
    for (auto& [job, life] : returning) {
        const auto checkpoint = std::ranges::find_if(
            life.points, [](const QJsonObject& point) { return !point["is_savepoint"].toBool(); });
        job.restoredPath =
            checkpoint == life.points.end() ? job.restoredPath : (*checkpoint)["external_path"].toString();
        job.state = u"CREATED"_s;
        life.job = &jobs.emplace_back(job);
        life.points.clear();
        life.triggered.clear();
        m_moves->spawn(live(&m_lives.emplace(job.id, life).first->second));
    }
}

Task<Reply> ModelFlink::answer(Request request)
{
    if (m_isDown)
        co_return Reply{Reply::dropped};
    freeSlots = totalSlots;
    for (const Job& job : jobs)
        freeSlots -= hasEnded(job) || job.name == "bystander"_L1 ? 0 : job.vertices.front().parallelism;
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
    Settings options{{u"--name"_s, u"ledger"_s}};
    const QStringList arguments = body["programArgsList"].toVariant().toStringList();
    for (qsizetype index = 0; index < arguments.size(); index += 2) {
        const QString& value = arguments[index + 1];
        options[arguments[index] == "--set"_L1 ? value.section(u'=', 0, 0) : arguments[index]] =
            value.section(u'=', -1);
    }
    if (m_isDown)
        co_return Reply{Reply::dropped};
    if (options.contains(u"--unknown"_s))
        co_return Reply::error(400, u"IllegalArgumentException: The job takes no --unknown"_s);
    if (request.path.endsWith("/plan"_L1))
        co_return Reply::of(QJsonObject{{"plan", planOf(options[u"--name"_s])}});
    const Reply reply = AWAIT(FakeFlink::answer(request));
    if (reply.status != 200)
        co_return reply;
    Job& job = jobs.back();
    job.state = u"CREATED"_s;
    job.started = job.runningSince = now();
    job.name = options[u"--name"_s];
    job.vertices = {{u"Source: Numbers"_s}, {u"Balance"_s}, {u"Publish"_s}};
    for (Vertex& vertex : job.vertices)
        vertex = {vertex.name, body["parallelism"].toInt(1), 0, body["parallelism"].toInt(1)};
    job.vertices.back().input = u"FORWARD"_s;
    const QString folder =
        options.value(u"execution.checkpointing.dir"_s, settings[u"state.checkpoints.dir"_s]).mid(7) + u'/' +
        job.id.text();
    QDir().mkpath(folder + "/shared"_L1);
    const bool usesChangelog = options.contains(u"state.changelog.enabled"_s);
    const bool claims = body["restoreMode"] == "CLAIM"_L1;
    const bool cannotRestore =
        !job.restoredPath.isEmpty() &&
        ((usesChangelog && !claims) || !QFile::exists(job.restoredPath.mid(5) + "/_metadata"_L1));
    const Life life{&job,
                    m_numbers.value(job.restoredPath) + 1,
                    options.contains(u"--crash-while"_s) || cannotRestore,
                    folder,
                    usesChangelog,
                    claims,
                    Millis(options[u"--open-ms"_s].toInt())};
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
        while (entries.size() < std::min<qsizetype>(life.failures.size(), 16))
            entries << QJsonObject{{"timestamp", toEpochMs(life.failures.at(entries.size()))},
                                   {"stacktrace", "IllegalStateException: Asked to crash"}};
        return Reply::of(QJsonObject{{"exceptionHistory", QJsonObject{{"entries", entries}}}});
    }
    if (kind == "checkpoints"_L1 && item.isEmpty())
        return Reply::of(statsOf(life));
    if (item == "config"_L1)
        return Reply::of(QJsonObject{
            {"interval", 100},
            {"state_changelog_enabled", life.usesChangelog},
            {"externalization", QJsonObject{{"enabled", true}, {"delete_on_cancellation", false}}}});
    if (item.isEmpty())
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
            for (Vertex& vertex : job.vertices)
                vertex.running = 0;
            AWAIT(delay(life->opensFor));
            for (Vertex& vertex : job.vertices)
                vertex.running = vertex.parallelism;
        } else if (life->crashes) {
            life->failures.prepend(now());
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
    if (life->job->state != "RUNNING"_L1 || life->job->vertices.front().running == 0 || life->crashes ||
        m_dice.chance(10)) {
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
    const QString folder = isSavepoint
                               ? m_folder.filePath(u"savepoint-%1-%2"_s.arg(job.left(6), randomId().left(12)))
                               : u"%1/chk-%2"_s.arg(life.folder).arg(number);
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
    if (life.claims && checkpoints >= checkpointsKept && !life.job->restoredPath.isEmpty())
        QDir(life.job->restoredPath.mid(5)).removeRecursively();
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
