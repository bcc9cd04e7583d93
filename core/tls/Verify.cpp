#include "core/tls/Verify.h"

#include "core/base/Async.h"
#include "core/base/FanOut.h"
#include "core/kube/Tunnel.h"
#include "core/net/Url.h"
#include "core/platform/KubePlatform.h"

namespace drey {

namespace {

/// How a cluster's ports are reached.
struct Way {
    ClusterPtr cluster;
    Endpoint rest;
    /// In Kubernetes only.
    std::optional<Endpoint> apiServer = {};
    std::vector<Pod> pods = {};
    QString leader = {};
    quint16 restPort = 0;
};

Task<Result<Way>> wayTo(ClusterPtr cluster)
{
    const auto rest = AWAIT(cluster->platform().route());
    CO_TRY(rest);
    Way way{cluster, (*rest)->endpoint()};
    auto* platform = dynamic_cast<KubePlatform*>(&cluster->platform());
    if (platform == nullptr)
        co_return way;
    way.leader = platform->leader();
    way.restPort = platform->restPort();
    const auto pods = AWAIT(platform->pods({}));
    CO_TRY(pods);
    const auto client = platform->site()->client();
    const auto server = AWAIT(client->connection());
    CO_TRY(server);
    way.apiServer = (*server)->endpoint();
    std::ranges::copy_if(*pods, std::back_inserter(way.pods), &Pod::isRunning);
    co_return way;
}

const Pod* podOf(const Listener& listener, const Way& way)
{
    const auto found = std::ranges::find_if(way.pods, [&](const Pod& pod) {
        if (listener.taskManager.isEmpty())
            return pod.name == way.leader;
        return pod.component != "jobmanager"_L1 &&
               (pod.address == listener.host || pod.name == listener.taskManager ||
                pod.name == listener.host.section(u'.', 0, 0));
    });
    return found == way.pods.end() ? nullptr : &*found;
}

Task<> visit(const Way* way, ListenerReport* report)
{
    const Listener listener = report->listener;
    if (listener.isPlain) {
        report->handshake.emplace();
        co_return;
    }
    if (listener.port == 0 || listener.host.isEmpty()) {
        report->reason = u"Flink does not say where it listens."_s;
        co_return;
    }
    Endpoint endpoint = way->rest;
    endpoint.base.setHost(listener.host);
    // The loopback address of a remote process is not this computer's.
    if (isLoopback(endpoint.base) && !isLoopback(way->rest.base))
        endpoint.base = way->rest.base;
    ProbeTarget target{endpoint.base.host(), listener.port, proxyFor(endpoint), endpoint.peerName};
    std::optional<Tunnel> tunnel;
    if (way->apiServer) {
        const Pod* pod = podOf(listener, *way);
        if (pod == nullptr) {
            report->reason = way->leader.isEmpty()
                                 ? u"A handshake needs the right to get pods/portforward."_s
                                 : u"No running pod of the cluster has the address %1."_s.arg(listener.host);
            co_return;
        }
        tunnel.emplace(*way->apiServer, podKind.path(way->cluster->profile().kubernetes.space, pod->name),
                       listener.port);
        target = {u"127.0.0.1"_s, tunnel->serverPort()};
    }
    const auto handshake = AWAIT(probe(target, way->cluster->pace().request));
    if (handshake)
        report->handshake = *handshake;
    else
        report->reason = tunnel && !tunnel->failure().isEmpty() ? tunnel->failure() : handshake.error().message;
}

/// In Kubernetes, the route's own address is that of a tunnel or of the API server.
Listener restListener(const Way& way)
{
    const QUrl& url = way.rest.base;
    if (!way.apiServer)
        return {{},
                Listener::Kind::Rest,
                url.host(),
                static_cast<quint16>(url.port(url.scheme() == "https"_L1 ? 443 : 80))};
    return {{}, Listener::Kind::Rest, way.cluster->profile().kubernetes.cluster + "-rest"_L1, way.restPort};
}

/// `info` is what a request to the port gave.
Task<ListenerReport> visitRest(const Way* way, Result<ClusterInfo> info)
{
    ListenerReport report{restListener(*way)};
    report.listener.isPlain = info && way->rest.base.scheme() == "http"_L1;
    AWAIT(visit(way, &report));
    if (report.leaf() != nullptr && !info && info.error().kind == ErrorKind::Tls)
        report.reason = info.error().message;
    co_return report;
}

Task<Result<QStringList>> leavesIn(StoreSource source, ClusterPtr cluster)
{
    if (source.location.isEmpty())
        co_return QStringList();
    const auto store = AWAIT(openStore(source, cluster));
    CO_TRY(store);
    if (store->leaves().isEmpty())
        co_return fail(ErrorKind::BadInput,
                       source.location + " holds no leaf. Choose the key store, not the trust store."_L1);
    co_return store->leaves();
}

} // namespace

Task<Result<Store>> openStore(StoreSource source, ClusterPtr cluster)
{
    if (!source.location.startsWith("secret:"_L1))
        co_return AWAIT(offload([source] { return readStore(source.location, source.password); }));
    const QStringList parts = source.location.section(u':', 1).split(u'/', Qt::SkipEmptyParts);
    KubeSite* site = cluster ? cluster->platform().site() : nullptr;
    if (parts.size() != 3 || site == nullptr)
        co_return fail(ErrorKind::BadInput,
                       u"Name a Secret as secret:NAMESPACE/NAME/KEY, and choose a Kubernetes context."_s);
    const auto client = site->client();
    const auto secret = AWAIT(client->get(KubeKind{u"v1"_s, u"secrets"_s}.path(parts[0], parts[1])));
    CO_TRY(secret);
    const QJsonObject data = (*secret)["data"].toObject();
    if (!data.contains(parts[2]))
        co_return fail(ErrorKind::BadInput,
                       u"The Secret has no key %1. It has: %2."_s.arg(parts[2], data.keys().join(", "_L1)));
    co_return AWAIT(offload([source, bytes = QByteArray::fromBase64(data[parts[2]].toString().toLatin1())] {
        return parseStore(bytes, source.location, source.password);
    }));
}

Task<Result<ListenerReport>> probeRest(ClusterPtr cluster)
{
    const auto way = AWAIT(wayTo(cluster));
    CO_TRY(way);
    const auto info = AWAIT(cluster->flink().info());
    TlsReport report;
    report.listeners.push_back(AWAIT(visitRest(&*way, info)));
    judge(report, {}, {});
    co_return report.listeners.front();
}

Task<Result<TlsReport>> verifyTls(ClusterPtr cluster, StoreSource restStore, StoreSource internalStore)
{
    const auto restLeaves = AWAIT(leavesIn(restStore, cluster));
    CO_TRY(restLeaves);
    const auto internalLeaves = AWAIT(leavesIn(internalStore, cluster));
    CO_TRY(internalLeaves);
    const auto way = AWAIT(wayTo(cluster));
    CO_TRY(way);
    const auto info = AWAIT(cluster->flink().info());
    TlsReport report;
    report.listeners.push_back(AWAIT(visitRest(&*way, info)));

    Result<std::vector<Listener>> internal;
    const auto rest = AWAIT(cluster->platform().route());
    if (info && rest)
        internal = AWAIT(internalListeners(*rest, *info));
    else
        internal = fail(info ? rest.error() : info.error());
    if (!internal)
        report.problems << "The internal listeners are not known. "_L1 + internal.error().message;
    for (const Listener& listener : internal.value_or(std::vector<Listener>()))
        report.listeners.push_back({listener});
    AWAIT(fanOut(report.listeners.size() - 1, 8,
                 [&](size_t index) { return visit(&*way, &report.listeners[index + 1]); }));
    judge(report, info.value_or(ClusterInfo()), {*restLeaves, *internalLeaves});
    co_return report;
}

} // namespace drey
