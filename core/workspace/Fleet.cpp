#include "core/workspace/Fleet.h"

#include "core/operation/NextRun.h"
#include "core/operation/Submit.h"
#include "core/recovery/Lineage.h"

namespace drey {

Fleet::Fleet(Workspace& workspace) : m_workspace(workspace), m_recorder(workspace.runs())
{
    m_announcement.setSingleShot(true);
    m_announcement.setInterval(50ms);
    connect(&m_announcement, &QTimer::timeout, this, &Fleet::updated);
    connect(&workspace, &Workspace::clustersChanged, this, &Fleet::matchClusters);
    connect(&workspace.operations(), &OperationRunner::changed, this, &Fleet::onOperationChanged);
    connect(&workspace.operations(), &OperationRunner::refreshed, this,
            [this] { m_workspace.resumeOperations(); });
    connect(&workspace.localCluster(), &LocalCluster::statusChanged, this, [this] {
        if (m_workspace.localCluster().status().state != LocalCluster::State::Starting)
            monitor(Profile::local().id)->refresh();
        announce();
    });
    matchClusters();
    restart(m_loading, keepLoading());
}

ClusterMonitor* Fleet::monitor(const QString& cluster) const
{
    const auto found = m_monitors.find(cluster);
    return found == m_monitors.end() ? nullptr : found->second.get();
}

Task<> Fleet::keepLoading()
{
    while (true) {
        const auto loaded = AWAIT(m_workspace.loadProfiles());
        const auto problem = loaded ? std::nullopt : std::optional(loaded.error());
        if (std::exchange(m_profileProblem, problem) != problem)
            announce();
        AWAIT(m_recorder.synchronise(&m_ordered));
        AWAIT(delay(m_workspace.pace().round));
    }
}

void Fleet::matchClusters()
{
    auto former = std::exchange(m_monitors, {});
    m_ordered.clear();
    for (const ClusterPtr& cluster : m_workspace.clusters()) {
        const QString& id = cluster->profile().id;
        // What was seen at another URL says nothing about this one.
        const bool same = former.contains(id) && m_urls.value(id) == cluster->profile().url;
        if (same) {
            m_monitors[id] = std::move(former[id]);
            if (m_monitors[id]->snapshot().link == ClusterSnapshot::Link::Unreachable)
                m_monitors[id]->refresh();
        } else {
            m_monitors[id] = std::make_unique<ClusterMonitor>(cluster);
            connect(m_monitors[id].get(), &ClusterMonitor::updated, this, &Fleet::announce);
        }
        m_urls[id] = cluster->profile().url;
        m_ordered.push_back(m_monitors[id].get());
    }
    announce();
}

void Fleet::onOperationChanged(const QString& id)
{
    // A new step or a verdict means that the cluster has moved, so the screens should not wait for the next
    // round.
    const OperationRecord& record = m_workspace.operations().status(id)->record;
    const size_t steps = record.steps.size() + (record.isPending() ? 0 : 1);
    const bool wasPending = m_stepsSeen.contains(id);
    ClusterMonitor* watching = monitor(record.clusterId);
    if (wasPending && m_stepsSeen[id] != steps && watching != nullptr)
        watching->refresh();
    const JobId before = m_jobsSeen.take(id);
    m_stepsSeen.remove(id);
    if (record.isPending()) {
        m_stepsSeen[id] = steps;
        m_jobsSeen[id] = record.job;
    }
    if (!before.isEmpty() && before != record.job)
        emit continued({record.clusterId, before}, record.job);
    announce();
}

void Fleet::announce()
{
    if (!m_announcement.isActive())
        m_announcement.start();
}

std::optional<QString> Fleet::whyNot(Ability ability, const JobRef& ref) const
{
    const ClusterMonitor* watching = monitor(ref.cluster);
    if (watching == nullptr)
        return u"Choose a cluster first."_s;
    if (const auto why = watching->cluster()->whyReadOnly())
        return why;
    const ClusterSnapshot& snapshot = watching->snapshot();
    if (snapshot.link != ClusterSnapshot::Link::Reachable)
        return u"The cluster cannot be reached now."_s;
    if (ability != Ability::Submit) {
        const JobStatus* job = snapshot.job(ref.job);
        if (job == nullptr)
            return u"Open a job first."_s;
        if (job->vanished || job->summary.state.hasEnded())
            return u"The job has ended."_s;
    }
    return watching->cluster()->whyNot(ability, *snapshot.info.value);
}

std::optional<QString> Fleet::whyNotRecover(const JobRef& ref) const
{
    if (ref.job.isEmpty())
        return u"Open a job first."_s;
    if (const auto why = whyNot(Ability::Submit, ref))
        return why;
    const JobStatus* job = monitor(ref.cluster)->snapshot().job(ref.job);
    if (job != nullptr && !job->vanished && !job->summary.state.hasEnded())
        return u"The job is alive. Stop or cancel it first."_s;
    return std::nullopt;
}

std::optional<QString> Fleet::whyNotUpgrade(const JobRef& ref) const
{
    const auto why = whyNot(Ability::Cancel, ref);
    return why ? why : whyNot(Ability::Submit, ref);
}

bool Fleet::rescalesByRestart(const JobRef& ref) const
{
    return whyNot(Ability::RescaleInPlace, ref) == needsAdaptiveScheduler() && !whyNotUpgrade(ref);
}

Task<JobSpec> Fleet::keptSpec(JobRef ref)
{
    const ClusterPtr cluster = m_workspace.cluster(ref.cluster);
    const auto runs = AWAIT(m_workspace.runs().all());
    const Lineage lineage(runs.value_or(Runs()), cluster->profile());
    co_return AWAIT(
        specOf(lineage.find(ref.job) != nullptr ? *lineage.find(ref.job) : Run(), &m_workspace.secrets()));
}

std::vector<const OperationStatus*> Fleet::operationsOn(const JobRef& ref) const
{
    const ClusterPtr cluster = m_workspace.cluster(ref.cluster);
    const QString url = cluster ? cluster->profile().url.toString() : QString();
    auto found = m_workspace.operations().all();
    std::erase_if(found, [&](const OperationStatus* status) {
        return !status->record.concerns(ref.job) || !status->record.isOn(ref.cluster, url);
    });
    return found;
}

Task<Result<QString>> Fleet::findCluster(QString name, QString url)
{
    AWAIT(m_workspace.loadProfiles());
    if (name.isEmpty() && url.isEmpty())
        co_return QString();
    const auto found = url.isEmpty() ? m_workspace.clusterNamed(name) : m_workspace.clusterAt(url);
    co_return found.map([](const ClusterPtr& cluster) { return cluster->profile().id; });
}

Task<Result<JobRef>> Fleet::findJob(QString cluster, QString reference)
{
    const bool isLocal = cluster == Profile::local().id;
    for (Instant deadline = now() + m_workspace.pace().request;;) {
        // The sample job is submitted only once the local cluster is up.
        if (isLocal && m_startingLocal.isRunning())
            deadline = now() + 3 * m_workspace.pace().request;
        std::vector<JobSummary> jobs;
        QHash<JobId, QString> owners;
        bool complete = true;
        for (const auto& [id, watching] : m_monitors) {
            if (!cluster.isEmpty() && id != cluster)
                continue;
            complete = complete && watching->snapshot().link != ClusterSnapshot::Link::Connecting;
            for (const JobStatus& job : watching->snapshot().jobs) {
                jobs.push_back(job.summary);
                owners.insert(job.summary.id, id);
            }
        }
        const auto found = drey::findJob(jobs, reference);
        if (now() > deadline || (complete && (found || !isLocal)))
            co_return found.map([&](const JobSummary& job) { return JobRef{owners[job.id], job.id}; });
        AWAIT(delay(100ms));
    }
}

void Fleet::startLocal()
{
    restart(m_startingLocal, runLocal());
}

void Fleet::stopLocal()
{
    m_startingLocal = {};
    m_workspace.localCluster().stop();
}

Task<> Fleet::runLocal()
{
    LocalCluster& local = m_workspace.localCluster();
    AWAIT(local.start());
    if (local.status().state != LocalCluster::State::Running)
        co_return;
    JobSpec spec;
    spec.jar = local.sampleJar();
    const auto submit = std::make_shared<Submit>(spec);
    m_workspace.operations().start(m_workspace.cluster(Profile::local().id), submit, Consent::None);
    emit sampleSubmitted({Profile::local().id, submit->job()});
}

} // namespace drey
