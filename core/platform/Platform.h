#pragma once

#include "core/flink/ClusterInfo.h"
#include "core/net/HttpClient.h"

#include <memory>

namespace drey {

enum class Ability { Submit, RescaleInPlace, Cancel, Snapshot };

/// Whoever owns a cluster's jobs. It gives the route to Flink's REST API and says what can be done there, so
/// operations and screens never ask which kind it is.
class Platform
{
public:
    Platform() = default;
    Platform(const Platform&) = delete;
    Platform& operator=(const Platform&) = delete;
    virtual ~Platform() = default;

    virtual Task<Result<std::shared_ptr<HttpClient>>> route() = 0;

    /// Whether the cluster's `file:` paths may be this computer's.
    [[nodiscard]] virtual bool isOnThisComputer() const { return false; }
    /// Why the cluster cannot do this, with the remedy; none when it can. The default is for jobs that nothing
    /// but their JobManager owns.
    [[nodiscard]] virtual std::optional<QString> whyNot(Ability ability, const ClusterInfo& info) const;
};

/// Why a job that the default scheduler runs cannot be rescaled in place.
QString needsAdaptiveScheduler();

} // namespace drey
