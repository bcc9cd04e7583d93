#include "core/tls/Listeners.h"

#include "core/base/Format.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

namespace drey {

QString Listener::process() const
{
    return taskManager.isEmpty() ? u"JobManager"_s : "TaskManager "_L1 + taskManager;
}

QString Listener::name() const
{
    return u"REST RPC blob data"_s.section(u' ', static_cast<int>(kind), static_cast<int>(kind));
}

Task<Result<std::vector<Listener>>> internalListeners(std::shared_ptr<HttpClient> rest, ClusterInfo info)
{
    HttpRequest request;
    request.path = u"/taskmanagers"_s;
    const auto response = AWAIT(rest->send(request));
    CO_TRY(response);
    const QJsonValue managers = QJsonDocument::fromJson(response->body).object().value("taskmanagers"_L1);
    const Settings settings = info.settings;
    if (!managers.isArray() || settings.isEmpty())
        co_return fail(ErrorKind::Protocol,
                       u"Flink does not give its configuration and its TaskManagers at this address."_s);
    const auto isOn = [&](const QString& key, bool otherwise) {
        return settings.contains(key) ? settings[key].toLower() == "true"_L1 : otherwise;
    };
    const bool isPlain = !isOn(u"security.ssl.internal.enabled"_s,
                               !info.isAtLeast(2, 0) && isOn(u"security.ssl.enabled"_s, false));
    const QString host = settings.value(u"jobmanager.rpc.address"_s);
    using enum Listener::Kind;
    std::vector<Listener> listeners{
        {{}, Rpc, host, settings.value(u"jobmanager.rpc.port"_s, u"6123"_s).toUShort(), isPlain},
        {{},
         Blob,
         host,
         settings.value(u"blob.server.port"_s).toUShort(),
         isPlain || !isOn(u"blob.service.ssl.enabled"_s, true)}};
    for (const QJsonValue manager : managers.toArray()) {
        const QString id = singleLine(manager["id"].toString(), 100);
        const QUrl path(manager["path"].toString());
        const bool hasNoTls = !path.scheme().contains(".ssl."_L1);
        listeners.push_back({id, Rpc, path.host(), static_cast<quint16>(path.port(0)), hasNoTls});
        listeners.push_back({id, Data, path.host(),
                             static_cast<quint16>(std::max(0, manager["dataPort"].toInt())),
                             hasNoTls || !isOn(u"taskmanager.data.ssl.enabled"_s, true)});
    }
    std::ranges::stable_sort(listeners, {}, &Listener::taskManager);
    co_return listeners;
}

} // namespace drey
