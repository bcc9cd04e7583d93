#include "core/workspace/RunRecorder.h"

#include "core/recovery/Lineage.h"

namespace drey {

namespace {

/// A job's newest checkpoint is written down this often. A scan of its folder finds those in between.
constexpr Millis noteEvery = 1min;
constexpr Millis recallFor = 7 * 24h;

} // namespace

Runs RunRecorder::newsOf(const ClusterMonitor& monitor)
{
    const Profile& profile = monitor.cluster()->profile();
    const ClusterSnapshot& snapshot = monitor.snapshot();
    Runs news;
    for (const JobStatus& job : snapshot.jobs) {
        if (job.vanished || job.isRecalled || !job.latest.latestCompleted)
            continue;
        Noted& noted = m_noted[profile.id + job.summary.id.text()];
        const QString& checkpoint = job.latest.latestCompleted->path;
        const bool isUrgent = snapshot.problem || job.summary.state.hasEnded();
        if (noted.state == job.summary.state &&
            (noted.checkpoint == checkpoint || (!isUrgent && now() - noted.at < noteEvery)))
            continue;
        noted = {job.summary.state, checkpoint, now()};
        Run& run = news.emplace_back(Run::of(job.summary.id, profile));
        run.seenAt = job.seenAt;
        run.learn(job.summary);
        run.learn(job.latest);
        run.learn(snapshot.info.value->settings);
    }
    return news;
}

Task<> RunRecorder::synchronise(const std::vector<ClusterMonitor*>* monitors)
{
    Runs news;
    QStringList clusters;
    for (const ClusterMonitor* monitor : *monitors) {
        std::ranges::move(newsOf(*monitor), std::back_inserter(news));
        clusters << monitor->cluster()->profile().id;
    }
    if (!news.empty())
        AWAIT(m_store.remember(news));
    if (news.empty() && clusters == m_recalledFor && now() - m_recalledAt < noteEvery)
        co_return;
    m_recalledFor = clusters;
    m_recalledAt = now();
    const auto runs = AWAIT(m_store.all(now() - recallFor));
    for (ClusterMonitor* monitor : *monitors) {
        const Profile& profile = monitor->cluster()->profile();
        Runs own = runs.value_or(Runs());
        std::erase_if(own, [&](const Run& run) { return !run.isOn(profile); });
        const Lineage lineage(own, profile);
        std::vector<JobStatus> recalled;
        QSet<JobId> continued;
        for (const Run& run : own) {
            if (lineage.latest(run.job) != run.job)
                continued << run.job;
            else if (run.wasSeen() && (!run.points.empty() || run.kept))
                recalled.push_back({{run.job, run.name, run.state, run.started, {}, {}, {}}, run.seenAt});
        }
        monitor->recall(recalled, continued);
    }
}

} // namespace drey
