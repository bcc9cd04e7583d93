#pragma once

#include "core/flink/Checkpoint.h"
#include "core/flink/Job.h"
#include "core/flink/JobSpec.h"
#include "core/store/Database.h"
#include "core/store/Profile.h"

namespace drey {

/// What Drey submitted, so that it can be run again.
struct KeptSpec {
    JobSpec spec;      ///< Masked.
    QString secretKey; ///< The keychain entry with the whole spec; empty when nothing was masked.
    QString digest;    ///< Names the jar in the JarStore.

    [[nodiscard]] QJsonObject toJson() const;
    static KeptSpec fromJson(const QJsonObject& json);
};

/// What Drey remembers of one job ID on one cluster. It outlasts the JobManager.
struct Run {
    JobId job;
    QString clusterId;
    QString clusterUrl;
    QString name;
    JobState state; ///< Unknown for a run that was asked for and never seen.
    Instant seenAt;
    std::optional<Instant> started;
    /// The run is known to have lived until then.
    std::optional<Instant> livedUntil;
    /// The run that Drey started this one to continue.
    JobId parent;
    /// The restore point that it started from.
    QString origin;
    std::optional<KeptSpec> kept;
    /// Of all its vertices, after its last rescale by Drey.
    Parallelisms parallelisms;
    /// Folders that hold its `chk-N` folders, and folders that may hold its savepoints.
    QStringList checkpointFolders;
    QStringList savepointFolders;
    /// Its savepoints, and its latest checkpoints.
    std::vector<Checkpoint> points;

    static Run of(const JobId& job, const Profile& profile);
    [[nodiscard]] bool isOn(const Profile& profile) const;
    [[nodiscard]] bool wasSeen() const { return state != JobState(); }

    /// Each of these adds what it is told, and an empty answer takes nothing away.
    void learn(const JobSummary& summary);
    void learn(const JobDetails& details);
    void learn(const CheckpointStats& stats);
    void learn(const Checkpoint& checkpoint);
    /// The folders that a cluster's or a job's configuration names.
    void learn(const Settings& settings);
    void learn(const Run& news);
};
using Runs = std::vector<Run>;

class RunStore
{
public:
    explicit RunStore(Database& database) : m_database(database) {}

    /// Adds to what is stored of each run.
    Task<Result<>> remember(Runs news);
    /// Those seen last come first.
    Task<Result<Runs>> all(Instant seenSince = {});

private:
    Database& m_database;
};

} // namespace drey
