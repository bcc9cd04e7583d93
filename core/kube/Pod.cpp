#include "core/kube/Pod.h"

#include "core/base/Redaction.h"
#include "core/net/Url.h"

#include <QDateTime>
#include <QDir>
#include <QJsonArray>

namespace drey {

namespace {

void addSecrets(Pod& pod, const QJsonValue& mount, const QJsonArray& volumes)
{
    for (const QJsonValue volume : volumes) {
        if (volume["name"] != mount["name"])
            continue;
        for (const QJsonValue source : volume["projected"]["sources"].toArray({volume})) {
            const QJsonValue secret = source["secret"];
            if (!secret.isObject())
                continue;
            Pod::SecretMount& added = pod.secrets.emplace_back(
                Pod::SecretMount{QDir::cleanPath(mount["mountPath"].toString()),
                                 mount["subPath"].toString(),
                                 secret["secretName"].toString(secret["name"].toString()),
                                 {}});
            for (const QJsonValue item : secret["items"].toArray())
                added.keys[item["path"].toString()] = item["key"].toString();
        }
    }
}

} // namespace

std::optional<Instant> kubeTime(const QJsonValue& json)
{
    const QDateTime time = QDateTime::fromString(json.toString(), Qt::ISODateWithMs);
    return time.isValid() ? std::optional(fromEpochMs(time.toMSecsSinceEpoch())) : std::nullopt;
}

Pod Pod::from(const QJsonValue& json)
{
    const QJsonValue state = json["status"];
    const bool isLeaving = json["metadata"]["deletionTimestamp"].isString();
    Pod pod;
    pod.name = json["metadata"]["name"].toString();
    pod.component = json["metadata"]["labels"]["component"].toString();
    pod.status = state["reason"].toString(state["phase"].toString());
    pod.isRunning = state["phase"] == "Running"_L1 && !isLeaving;
    pod.isReady = pod.isRunning;
    pod.address = state["podIP"].toString();
    pod.created = kubeTime(json["metadata"]["creationTimestamp"]);
    pod.isScheduled = !json["spec"]["nodeName"].toString().isEmpty();
    for (const QJsonValue condition : state["conditions"].toArray()) {
        if (condition["type"] == "PodScheduled"_L1)
            pod.waitingMessage = condition["message"].toString();
    }
    for (const QJsonValue container : state["containerStatuses"].toArray()) {
        pod.waitingMessage = scrub(container["state"]["waiting"]["message"].toString(pod.waitingMessage));
        const QJsonValue present = container["state"];
        const QJsonValue ended =
            present["terminated"].isObject() ? present["terminated"] : container["lastState"]["terminated"];
        pod.restarts += container["restartCount"].toInt();
        if (container["name"] == "flink-main-container"_L1) {
            pod.crashes = container["restartCount"].toInt();
            pod.isCrashed = ended.isObject() && !present["running"].isObject();
        }
        pod.isReady = pod.isReady && container["ready"].toBool();
        pod.isRunning = pod.isRunning && !present["waiting"].isObject();
        pod.status =
            present["waiting"]["reason"].toString(present["terminated"]["reason"].toString(pod.status));
        if (ended.isObject()) {
            pod.lastTermination = u"%1 (%2)"_s.arg(ended["reason"].toString(u"Ended"_s),
                                                   QString::number(ended["exitCode"].toInt()));
            pod.terminationMessage = scrub(ended["message"].toString());
        }
    }
    pod.status = isLeaving ? u"Terminating"_s : pod.status;

    QHash<QString, QString> lasting;
    for (const QJsonValue volume : json["spec"]["volumes"].toArray()) {
        if (!volume["emptyDir"].isObject() && !volume["configMap"].isObject() && !volume["secret"].isObject() &&
            !volume["projected"].isObject())
            lasting[volume["name"].toString()] = volume["persistentVolumeClaim"]["claimName"].toString();
    }
    for (const QJsonValue container : json["spec"]["containers"].toArray()) {
        const QString name = container["name"].toString();
        pod.containers.insert(name == "flink-main-container"_L1 ? 0 : pod.containers.size(), name);
        if (pod.containers.front() == name)
            pod.secrets.clear();
        for (const QJsonValue mount : container["volumeMounts"].toArray()) {
            if (pod.containers.front() == name)
                addSecrets(pod, mount, json["spec"]["volumes"].toArray());
            if (const QString volume = mount["name"].toString(); lasting.contains(volume))
                pod.mounts.push_back(
                    {name, mount["mountPath"].toString(), lasting[volume], mount["subPath"].toString()});
        }
    }
    return pod;
}

std::optional<Pod::SecretFile> Pod::secretAt(const QString& path) const
{
    std::optional<SecretFile> found;
    for (const SecretMount& mount : secrets) {
        if (path != mount.path && !path.startsWith(mount.path + u'/'))
            continue;
        const QString file =
            (mount.subPath + path.mid(mount.path.size())).section(u'/', 0, -1, QString::SectionSkipEmpty);
        // A mount of the very file, or one that names it, comes before one that may merely have it.
        if (mount.keys.contains(file) ||
            (mount.keys.isEmpty() && !file.contains(u'/') && (!found || path == mount.path)))
            found = {mount.secret, mount.keys.value(file, file), !mount.subPath.isEmpty()};
    }
    return found;
}

QString labelQuery(const QString& selector)
{
    return "labelSelector="_L1 + percentEncoded(selector);
}

Task<Result<std::vector<Pod>>> listPods(std::shared_ptr<KubeClient> client, QString space, QString selector)
{
    const auto listed = AWAIT(client->get(podKind.path(space) + u'?' + labelQuery(selector)));
    CO_TRY(listed);
    std::vector<Pod> found;
    for (const QJsonValue item : (*listed)["items"].toArray())
        found.push_back(Pod::from(item));
    co_return found;
}

KubeEvent KubeEvent::from(const QJsonValue& json)
{
    return {json["metadata"]["uid"].toString(),
            std::max({kubeTime(json["lastTimestamp"]), kubeTime(json["eventTime"]),
                      kubeTime(json["series"]["lastObservedTime"])})
                .value_or(kubeTime(json["metadata"]["creationTimestamp"]).value_or(Instant())),
            json["type"] == "Warning"_L1,
            json["reason"].toString(),
            scrub(json["message"].toString()),
            json["count"].toInt(1)};
}

} // namespace drey
