#pragma once

#include "core/base/Task.h"
#include "core/base/Time.h"

#include <QString>

#include <functional>

namespace drey::test {

/// What a ChaosRun plays on. It runs tests/jobs/StateJob.java, or a model of that, with internal TLS.
struct ChaosCluster {
    QString url;
    QString jar; ///< When empty, any file will do.
    int speed;   ///< Drey's waits are divided by this.
    bool hasHighAvailability;
    /// Holds a Pki's authority "a", and the folder `live` with the stores that the cluster reads.
    QString certificates;
    /// Kills every process, and starts it again.
    std::function<Task<>()> restart;
};

} // namespace drey::test
