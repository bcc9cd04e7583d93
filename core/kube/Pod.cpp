#include "core/kube/Pod.h"

#include "core/base/Redaction.h"
#include "core/base/Result.h"

#include <QDateTime>
#include <QJsonArray>

namespace drey {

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
    for (const QJsonValue container : state["containerStatuses"].toArray()) {
        const QJsonValue present = container["state"];
        const QJsonValue ended =
            present["terminated"].isObject() ? present["terminated"] : container["lastState"]["terminated"];
        pod.restarts += container["restartCount"].toInt();
        pod.isReady = pod.isReady && container["ready"].toBool();
        pod.isRunning = pod.isRunning && !present["waiting"].isObject();
        pod.status =
            present["waiting"]["reason"].toString(present["terminated"]["reason"].toString(pod.status));
        if (ended.isObject()) {
            pod.lastTermination = u"%1 (%2)"_s.arg(ended["reason"].toString(u"Ended"_s),
                                                   QString::number(ended["exitCode"].toInt()));
            pod.terminationMessage = maskSecrets(ended["message"].toString());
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
        for (const QJsonValue mount : container["volumeMounts"].toArray()) {
            if (const QString volume = mount["name"].toString(); lasting.contains(volume))
                pod.mounts.push_back(
                    {name, mount["mountPath"].toString(), lasting[volume], mount["subPath"].toString()});
        }
    }
    return pod;
}

KubeEvent KubeEvent::from(const QJsonValue& json)
{
    return {json["metadata"]["uid"].toString(),
            std::max({kubeTime(json["lastTimestamp"]), kubeTime(json["eventTime"]),
                      kubeTime(json["series"]["lastObservedTime"])})
                .value_or(kubeTime(json["metadata"]["creationTimestamp"]).value_or(Instant())),
            json["type"] == "Warning"_L1,
            json["reason"].toString(),
            maskSecrets(json["message"].toString()),
            json["count"].toInt(1)};
}

} // namespace drey
