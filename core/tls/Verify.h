#pragma once

#include "core/platform/Cluster.h"
#include "core/tls/Store.h"
#include "core/tls/TlsReport.h"

namespace drey {

/// Where a store is: a file on this computer, or `secret:NAMESPACE/NAME/KEY` in a Kubernetes context.
struct StoreSource {
    QString location;
    QString password;
};

/// `cluster` may be null for a file.
Task<Result<Store>> openStore(StoreSource source, ClusterPtr cluster);

/// Makes one fresh handshake with each listener, and compares with the key stores that have a location. The
/// paths in the cluster's configuration are the cluster's, and are never opened.
Task<Result<TlsReport>> verifyTls(ClusterPtr cluster, StoreSource restStore, StoreSource internalStore);

/// The same for the REST port alone, which logs nothing of a probe.
Task<Result<ListenerReport>> probeRest(ClusterPtr cluster);

} // namespace drey
