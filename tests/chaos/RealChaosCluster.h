#pragma once

#include "tests/chaos/ChaosCluster.h"
#include "tests/support/RealFlink.h"

namespace drey::test {

/// Flink 2.2 with internal TLS. For high availability it has the ZooKeeper that comes with Flink.
class RealChaosCluster
{
public:
    RealChaosCluster(QString certificates, bool hasHighAvailability);

    /// With no job alive.
    Result<ChaosCluster> ready();

private:
    [[nodiscard]] Settings settings() const;
    Task<> restart();

    QString m_certificates;
    bool m_hasHighAvailability;
    QTemporaryDir m_folder;
    QString m_zooKeeperPort;
    ChildProcess m_zooKeeper;
    RealFlink m_flink;
};

} // namespace drey::test
