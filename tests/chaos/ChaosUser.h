#pragma once

#include "tests/chaos/ChaosCluster.h"
#include "tests/chaos/ChaosProxy.h"
#include "tests/chaos/Referee.h"
#include "tests/support/Sandbox.h"

namespace drey::test {

/// One user's command line, with folders of its own and a ChaosProxy before the cluster. Its processes are
/// killed, or have their disk fill up, at random points. DREY_CHAOS_CLI names another drey-quick-cli to run.
class ChaosUser
{
public:
    enum class Mishap { None, Kill, FullDisk };

    ChaosUser(const ChaosCluster& cluster, quint32 seed);

    [[nodiscard]] QString journalPath() const { return sandbox.options.folders.data + "/drey.sqlite"_L1; }
    void setReadOnly(bool isReadOnly);
    void start(const QStringList& command, Mishap mishap);
    /// Waits for the processes, and gives the story of them.
    QStringList finish();

    Sandbox sandbox;
    ChaosProxy proxy;
    Referee* referee = nullptr;

private:
    Task<> onRequest(Request request);
    Task<> strike(Mishap mishap, Millis after);

    int m_speed;
    Dice m_dice;
    Profile m_profile;
    QStringList m_story;
    std::list<ChildProcess> m_processes;
    Mishap m_mishap = Mishap::None;
    int m_requestsToMishap = 0;
    Task<> m_striking;
};

} // namespace drey::test
