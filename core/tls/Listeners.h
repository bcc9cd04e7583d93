#pragma once

#include "core/flink/ClusterInfo.h"
#include "core/net/HttpClient.h"

namespace drey {

/// A port of a Flink process.
struct Listener {
    enum class Kind { Rest, Rpc, Blob, Data };

    QString taskManager; ///< Its ID; empty for the JobManager.
    Kind kind = Kind::Rest;
    QString host;
    quint16 port = 0; ///< Zero when Flink does not say which it took.
    /// Flink says that it has no TLS there. A handshake would only fill its log.
    bool isPlain = false;

    [[nodiscard]] QString process() const;
    [[nodiscard]] QString name() const;
};

/// The RPC, blob and data ports of the JobManager and of every registered TaskManager.
Task<Result<std::vector<Listener>>> internalListeners(std::shared_ptr<HttpClient> rest, ClusterInfo info);

} // namespace drey
