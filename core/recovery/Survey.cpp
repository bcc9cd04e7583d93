#include "core/recovery/Survey.h"

#include "core/base/Format.h"
#include "core/platform/FlinkResource.h"

namespace drey {

namespace {

constexpr size_t mostRunsAsked = 40;
constexpr size_t mostAncestors = 10;
constexpr size_t pointsChecked = 12;
constexpr size_t mostSavepointsRead = 30;

/// What the servers say now.
struct Testimony {
    Result<std::vector<JobSummary>> listed;
    std::vector<JobSummary> archived;
    Settings settings;
    std::map<JobId, std::pair<QString, CheckpointStats>> stats; ///< With the server's name.
    QStringList gaps;
};

Task<Testimony> listJobs(ClusterPtr cluster)
{
    Testimony heard;
    heard.listed = AWAIT(cluster->flink().jobs());
    if (heard.listed) {
        const auto info = AWAIT(cluster->flink().info());
        heard.settings = info ? info->settings : Settings();
    } else {
        heard.gaps << "The JobManager was not heard. "_L1 + heard.listed.error().message;
    }
    if (FlinkClient* history = cluster->historyServer()) {
        const auto archived = AWAIT(history->jobs());
        heard.archived = archived.value_or(std::vector<JobSummary>());
        if (!archived)
            heard.gaps << "The HistoryServer was not heard. "_L1 + archived.error().message;
    }
    co_return heard;
}

/// Asks the servers about the runs that have this ID or name, or that Drey links to one that does.
Task<Result<Lineage>> trace(ClusterPtr cluster, RunStore* store, Testimony* heard, JobId job, QString name)
{
    const Profile profile = cluster->profile();
    auto runs = AWAIT(store->all());
    CO_TRY(runs);
    std::vector<std::pair<JobSummary, FlinkClient*>> told;
    for (const JobSummary& summary : heard->listed.value_or(std::vector<JobSummary>()))
        told.emplace_back(summary, &cluster->flink());
    for (const JobSummary& summary : heard->archived)
        told.emplace_back(summary, cluster->historyServer());

    const Lineage known(*runs, profile);
    QSet<JobId> related{job};
    for (const auto& relatives : {known.family(job), known.ancestry(job)}) {
        for (const Run* run : relatives)
            related << run->job;
    }
    if (const Run* run = known.find(job))
        name = run->name;
    for (const auto& [summary, server] : told)
        name = summary.id == job ? summary.name : name;
    std::ranges::stable_partition(told, [&](const auto& each) {
        return related.contains(each.first.id) || !each.first.state.hasEnded();
    });

    Runs news;
    for (const auto& [summary, server] : told) {
        if ((summary.name != name && !related.contains(summary.id)) ||
            std::ranges::count(news, summary.id, &Run::job) > 0)
            continue;
        Run& run = news.emplace_back(Run::of(summary.id, profile));
        run.learn(summary);
        run.learn(heard->settings);
        if (news.size() > mostRunsAsked)
            continue;
        const auto stats = AWAIT(server->checkpoints(summary.id));
        if (!stats)
            continue;
        run.learn(*stats);
        heard->stats[summary.id] = {server == &cluster->flink() ? u"JobManager"_s : u"HistoryServer"_s, *stats};
    }
    if (!news.empty()) {
        const auto stored = AWAIT(store->remember(news));
        CO_TRY(stored);
        runs = AWAIT(store->all());
        CO_TRY(runs);
    }
    co_return Lineage(*runs, profile);
}

/// The points of one run, merged by path.
class Collection
{
public:
    RestorePoint& add(RestorePoint news)
    {
        const QString key = StatePath(news.path).path;
        if (!m_indices.contains(key)) {
            m_indices.insert(key, points.size());
            return points.emplace_back(std::move(news));
        }
        RestorePoint& point = points[m_indices[key]];
        point.sources << news.sources;
        point.sources.removeDuplicates();
        return point;
    }

    void add(const Checkpoint& checkpoint, const QString& source)
    {
        if (checkpoint.status != Checkpoint::Status::Completed || checkpoint.path.isEmpty())
            return;
        RestorePoint& point = add(RestorePoint::at(checkpoint.path, source));
        point.isSavepoint = checkpoint.isSavepoint;
        point.id = checkpoint.id > 0 ? checkpoint.id : point.id;
        point.time = point.time ? point.time : checkpoint.completedAt();
        point.size = point.size ? point.size : checkpoint.size;
        if (checkpoint.discarded) {
            point.status = RestorePoint::Status::Unusable;
            point.reason =
                checkpoint.isSavepoint ? u"It has been disposed of."_s : u"Flink has discarded it."_s;
        }
    }

    RestorePoints points;

private:
    QHash<QString, size_t> m_indices;
};

struct Search {
    StoragePtr storage;
    const Lineage* lineage;
    const Testimony* heard;
    Survey* survey;
    std::map<QString, Result<RestorePoints>> scans;
};

Task<const Result<RestorePoints>*> scanOnce(Search* search, QString folder)
{
    if (!search->scans.contains(folder)) {
        auto scanned = AWAIT(scanFolder(folder, search->storage));
        if (!scanned)
            search->survey->gaps << "The storage was not scanned. "_L1 + scanned.error().message;
        search->scans.emplace(folder, std::move(scanned));
    }
    co_return &search->scans.at(folder);
}

Task<RestorePoints> pointsOf(Search* search, Run run)
{
    Collection found;
    bool isSure = false;
    if (const auto told = search->heard->stats.find(run.job); told != search->heard->stats.end()) {
        const auto& [server, stats] = told->second;
        isSure = stats.latestCompleted.has_value();
        for (const Checkpoint& checkpoint : stats.history)
            found.add(checkpoint, server);
        for (const auto& latest : {stats.latestCompleted, stats.latestSavepoint})
            found.add(latest.value_or(Checkpoint()), server);
    }
    for (const Checkpoint& checkpoint : run.points)
        found.add(checkpoint, u"Drey"_s);
    for (const QString& folder : run.checkpointFolders + run.savepointFolders) {
        const auto* scanned = AWAIT(scanOnce(search, folder));
        const bool holdsCheckpoints = run.checkpointFolders.contains(folder);
        isSure = isSure || (holdsCheckpoints && scanned->has_value());
        for (const RestorePoint& point : scanned->value_or(RestorePoints())) {
            if (point.isSavepoint ? StatePath(point.path).savepointJobPrefix() != run.job.text().left(6)
                                  : !holdsCheckpoints)
                continue;
            RestorePoint& merged = found.add(point);
            if (merged.isSavepoint && merged.sources == point.sources && search->lineage->sharesPrefix(run.job))
                merged.passedOver = u"It may be another job's: their IDs start alike."_s;
        }
    }
    // A savepoint of a stop is the run's last word.
    const bool wasStopped = run.state.isFinished() && !run.points.empty() &&
                            std::ranges::any_of(run.points, &Checkpoint::isSavepoint);
    if (run.job == search->survey->run.job)
        search->survey->mayLackNewer = !isSure && !wasStopped;

    // A savepoint's place in the order is in its _metadata.
    std::ranges::stable_sort(found.points, std::greater{}, &RestorePoint::time);
    size_t read = 0;
    for (RestorePoint& point : found.points) {
        point.job = run.job;
        if (!point.id && point.reason.isEmpty() && ++read <= mostSavepointsRead)
            AWAIT(check(&point, search->storage));
    }
    // One that only Drey's records tell of, and that cannot be read, goes by its time.
    const auto newestTime = found.points.empty() ? std::nullopt : found.points.front().time;
    std::ranges::stable_sort(found.points, std::greater{}, [&](const RestorePoint& point) {
        return point.id.value_or(point.time && point.time == newestTime ? std::numeric_limits<qint64>::max()
                                                                        : 0);
    });
    co_return found.points;
}

/// Appends a run's points after those of the run that restored `origin`, which is put among them if it is not.
void append(RestorePoints& all, RestorePoints older, const QString& origin)
{
    const auto start = std::ranges::find_if(
        older, [&](const RestorePoint& point) { return StatePath(point.path).isSameAs(StatePath(origin)); });
    const RestorePoint restored = start == older.end() ? RestorePoint::at(origin, u"Drey"_s) : *start;
    if (start == older.end() && !origin.isEmpty())
        all.push_back(restored);
    for (auto point = older.begin(); point != older.end(); ++point) {
        if (!origin.isEmpty() &&
            (start == older.end() ? !restored.id || point->id > restored.id : point < start))
            point->passedOver = u"The run after it started from an older point."_s;
    }
    std::ranges::move(older, std::back_inserter(all));
}

} // namespace

const RestorePoint* Survey::choice(const RestorePoint* after) const
{
    const auto found =
        std::find_if(after == nullptr ? points.begin() : points.begin() + (after - points.data()) + 1,
                     points.end(), [](const RestorePoint& point) {
                         return point.status != RestorePoint::Status::Unusable && point.passedOver.isEmpty();
                     });
    return found == points.end() ? nullptr : &*found;
}

const RestorePoint* Survey::at(const QString& path) const
{
    const StatePath wanted(canonicalStatePath(path));
    const auto found = std::ranges::find_if(
        points, [&](const RestorePoint& point) { return StatePath(point.path).isSameAs(wanted); });
    return found == points.end() ? nullptr : &*found;
}

const JobSummary* Survey::listing(const JobId& job) const
{
    if (!listed)
        return nullptr;
    const auto found = std::ranges::find(*listed, job, &JobSummary::id);
    return found == listed->end() ? nullptr : &*found;
}

Task<Result<Survey>> surveyJob(ClusterPtr cluster, RunStore* store, JobId job)
{
    Testimony heard = AWAIT(listJobs(cluster));
    const auto lineage = AWAIT(trace(cluster, store, &heard, job, {}));
    CO_TRY(lineage);
    const auto storage = AWAIT(cluster->storage());
    CO_TRY(storage);
    const JobId latest = lineage->latest(job);
    Survey survey{lineage->find(latest) != nullptr ? *lineage->find(latest) : Run::of(job, cluster->profile()),
                  {},
                  heard.listed,
                  {},
                  heard.gaps};
    for (const Run* run : lineage->family(job))
        survey.family.push_back(*run);

    Runs ancestry{survey.run};
    for (const Run* run : lineage->ancestry(latest)) {
        if (run->job != latest && ancestry.size() < mostAncestors)
            ancestry.push_back(*run);
    }
    const StorageSettings places = cluster->profile().storage;
    Search search{*storage, &*lineage, &heard, &survey, {}};
    QString origin;
    for (Run& run : ancestry) {
        run.learn(heard.settings);
        run.learn(cluster->platform().declaredSettings());
        if (const FlinkResource* owner = cluster->platform().ownerOf(job)) {
            run.learn(owner->settings());
            run.learn(Settings{
                {u"state.savepoints.dir"_s, owner->spec().value("job"_L1)["savepointsDir"].toString()}});
            // The operator names the point that it last stopped the job at, which the present run may have
            // started from.
            const StatePath last(owner->savepoint);
            const bool isOwn =
                last.checkpointJob() == run.job || last.savepointJobPrefix() == run.job.text().left(6);
            if (isOwn)
                run.learn(Checkpoint{0,
                                     Checkpoint::Status::Completed,
                                     !last.checkpointNumber(),
                                     false,
                                     {},
                                     {},
                                     {},
                                     owner->savepoint,
                                     {}});
            else if (run.origin.isEmpty() && ancestry.size() == 1)
                run.origin = owner->savepoint;
        }
        run.learn(Settings{{u"state.checkpoints.dir"_s, places.checkpointFolder},
                           {u"state.savepoints.dir"_s, places.savepointFolder}});
        RestorePoints points = AWAIT(pointsOf(&search, run));
        append(survey.points, std::move(points), std::exchange(origin, run.origin));
    }
    append(survey.points, {}, origin);
    AWAIT(checkNewest(&survey.points, *storage, pointsChecked));
    if (ancestry.front().checkpointFolders.isEmpty())
        survey.gaps
            << u"The storage was not scanned, because the job's checkpoint folder is not known. Set it in the profile."_s;
    survey.gaps.removeDuplicates();
    co_return survey;
}

Task<Result<JobId>> findRun(ClusterPtr cluster, RunStore* store, QString reference)
{
    if (const auto id = JobId::parse(reference))
        co_return id;
    Testimony heard = AWAIT(listJobs(cluster));
    const auto lineage = AWAIT(trace(cluster, store, &heard, {}, reference));
    CO_TRY(lineage);
    const std::vector<JobSummary> listed = heard.listed.value_or(std::vector<JobSummary>());
    std::vector<JobSummary> candidates;
    for (const auto& [job, run] : lineage->runs()) {
        if (run.name != reference || !run.isOn(cluster->profile()))
            continue;
        const Run* latest = lineage->find(lineage->latest(job));
        // A run that the cluster has forgotten is not alive, whatever it was when last seen.
        const bool isListed = std::ranges::count(listed, latest->job, &JobSummary::id) > 0;
        if (std::ranges::count(candidates, latest->job, &JobSummary::id) == 0)
            candidates.push_back({latest->job,
                                  reference,
                                  isListed || latest->state.hasEnded() ? latest->state : JobState::forgotten(),
                                  latest->started,
                                  {},
                                  {},
                                  {}});
    }
    std::ranges::sort(candidates, std::greater{}, &JobSummary::started);
    if (candidates.empty() && !heard.listed)
        co_return fail(heard.listed.error());
    co_return findJob(candidates, reference).map([](const JobSummary& job) { return job.id; });
}

} // namespace drey
