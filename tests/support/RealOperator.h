#pragma once

#include "tests/support/PodRunner.h"

namespace drey::test {

/// A real Flink operator that reconciles the namespace `team-a`, with real Flink in its pods.
///
/// It is the Apache operator 1.7.0 with Flink 1.18.1, unless DREY_OPERATOR names the folder of another build:
/// its CRDs in `crds/`, and either the Apache operator's jars in `lib/` or the Spotify operator as `manager`.
/// DREY_OPERATOR_FLINK names another release of Flink.
class RealOperator
{
public:
    /// The Spotify operator finds only the one cluster of this name.
    static constexpr QLatin1StringView spotifyCluster{"tunes"};

    Result<> start();
    /// Freezes the operator, or lets it go on.
    void pause(bool isPaused) const;

    [[nodiscard]] bool serves(ResourceType type);
    [[nodiscard]] const QString& flinkVersion() const { return m_flinkVersion; }
    [[nodiscard]] QString log() const;

    PodRunner pods;

private:
    [[nodiscard]] Command apacheCommand(const QString& build) const;

    QString m_flinkVersion = qEnvironmentVariable("DREY_OPERATOR_FLINK", u"1.18.1"_s);
    ChildProcess m_process;
};

} // namespace drey::test
