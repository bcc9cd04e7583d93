#pragma once

#include "core/flink/FlinkClient.h"
#include "core/store/Journal.h"
#include "tests/support/HttpServer.h"

namespace drey::test {

/// Holds what Drey does and records against what the cluster says when it is asked directly.
class Referee
{
public:
    Referee(const QString& clusterUrl, const QString& journalPath);

    /// Call these in order for each command, with all its crashes and resumptions between.
    void begin(const QStringList& command);
    Task<> seeWrite(Request write, bool isReadOnly);
    /// Right after a process has ended: a verdict must be true at once.
    void checkVerdicts();
    /// Once nothing is pending or on its way.
    void checkAftermath();

    [[nodiscard]] FlinkClient& flink() { return m_flink; }
    std::vector<JobSummary> aliveJobs();
    bool hasPending();

    void foul(const QString& text) { fouls << text; }
    /// The journal, for the report of a failure.
    QString story();

    QStringList fouls;
    /// How often each kind of operation had each verdict.
    QMap<QString, int> tally;

private:
    OperationRecords records();
    OperationRecords ofThisCommand();
    void checkConverged(const OperationRecord& record);
    void checkSavepoints(const QString& recorded);
    void checkRestore(const Request& run);
    void noteNewestPoint();

    FlinkClient m_flink;
    Database m_database;
    Journal m_journal;
    QStringList m_command;
    QList<Request> m_writes;
    QSet<JobId> m_jobsBefore;
    QHash<QString, OperationRecord> m_ended; ///< As each was first seen with a verdict.
    QSet<QString> m_earlier;
    QStringList m_savepoints;
    QString m_newestPoint;
};

} // namespace drey::test
