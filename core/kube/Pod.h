#pragma once

#include "core/base/Time.h"

#include <QJsonObject>

#include <optional>
#include <vector>

namespace drey {

struct Pod {
    struct Mount {
        QString container;
        QString path;
        QString claim; ///< Empty for a volume that is no persistent claim.
        QString subPath;
    };

    QString name;
    QString component;
    /// As kubectl shows it: the phase, or why a container waits or has ended.
    QString status;
    bool isRunning = false;
    bool isReady = false;
    int restarts = 0;
    /// "OOMKilled (137)", for the container that ended last.
    QString lastTermination;
    /// What that container said as it ended.
    QString terminationMessage;
    QString address;
    std::optional<Instant> created;
    QStringList containers;    ///< Flink's own comes first.
    std::vector<Mount> mounts; ///< Of volumes that outlive the pod.

    /// From a pod or a pod template.
    static Pod from(const QJsonValue& json);
};

struct KubeEvent {
    QString id;
    std::optional<Instant> at;
    bool isWarning = false;
    QString reason;
    QString message;
    int count = 1;

    static KubeEvent from(const QJsonValue& json);
};

std::optional<Instant> kubeTime(const QJsonValue& json);

} // namespace drey
