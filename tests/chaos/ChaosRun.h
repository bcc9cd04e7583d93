#pragma once

#include "tests/chaos/ChaosProxy.h"
#include "tests/chaos/Referee.h"
#include "tests/support/Sandbox.h"

namespace drey::test {

struct ChaosTarget {
    QString url;
    QString jar; ///< When empty, any file will do.
    int speed;   ///< Drey's waits are divided by this.
    std::function<void()> forgetJobs = {};
};

/// One user's random commands on one job, through a ChaosProxy. The command line runs as a process of its own,
/// which is killed or has its disk fill up at random points, and is then resumed.
class ChaosRun
{
public:
    ChaosRun(ChaosTarget target, quint32 seed);

    /// What went wrong, with the story of the run; empty when nothing did.
    QString play();
    [[nodiscard]] const QMap<QString, int>& tally() const { return m_referee.tally; }

private:
    enum class Mishap { None, Kill, FullDisk };

    QStringList nextCommand();
    void carryOut(const QStringList& command);
    void runProcesses(const QStringList& command, int copies, Mishap mishap);
    Mishap anyMishap();
    Task<> onRequest(Request request);
    Task<> strike(Mishap mishap, Millis after);
    void setReadOnly(bool isReadOnly);

    ChaosTarget m_target;
    Dice m_dice;
    Sandbox m_sandbox;
    Referee m_referee;
    ChaosProxy m_proxy;
    Profile m_profile;
    JobId m_job;
    QStringList m_story;
    std::list<ChildProcess> m_processes;
    Mishap m_mishap = Mishap::None;
    int m_requestsToMishap = 0;
    Task<> m_striking;
};

} // namespace drey::test
