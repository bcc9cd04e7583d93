#pragma once

#include "tests/support/PodRunner.h"
#include "tests/support/Sandbox.h"

#include <QJsonArray>

namespace drey::test {

/// With DREY_RECORD_STATUS set to a file, appends one line to it for each write that a user's operations
/// follow: the goal, each state of the resource as a merge patch of the one before, what Flink itself said at
/// the time, and the verdict. StatusHistoryTest replays these.
class StatusRecorder
{
public:
    StatusRecorder(PodRunner& pods, Sandbox& sandbox);

    /// Takes a last look at the operations that have ended, and writes them down.
    void finish();

private:
    struct History {
        QString operation;
        QString title;
        QJsonObject write;
        Instant requestedAt;
        QJsonArray states = {};
        QJsonObject last = {};
    };

    [[nodiscard]] QJsonObject withoutLocalPaths(const QJsonObject& json) const;
    Task<> run();
    Task<> look(QString key);

    PodRunner& m_pods;
    Sandbox& m_sandbox;
    QString m_file = qEnvironmentVariable("DREY_RECORD_STATUS");
    std::map<QString, History> m_histories;
    Task<> m_task;
};

} // namespace drey::test
