#include "core/platform/FlinkResource.h"

#include "core/base/Format.h"
#include "core/base/Redaction.h"
#include "core/kube/Json.h"

#include <QCryptographicHash>
#include <QJsonArray>
#include <QJsonDocument>

namespace drey {

namespace {

const QStringList typeNames{u"FlinkDeployment"_s,          u"FlinkSessionJob"_s, u"FlinkStateSnapshot"_s,
                            u"FlinkBlueGreenDeployment"_s, u"FlinkCluster"_s,    u"Native cluster"_s};

/// The Apache operator writes an error as JSON in a string, or as plain text.
QString errorText(const QString& error)
{
    const QJsonDocument json = QJsonDocument::fromJson(error.toUtf8());
    const QJsonArray causes = json["throwableList"].toArray();
    const QString root = causes.isEmpty() ? QString() : causes.last()["message"].toString();
    const QString message = json["message"].toString(error);
    return singleLine(scrub(message.contains(root) ? message : message + ": "_L1 + root), 800);
}

void readApache(FlinkResource& resource, const QJsonValue& status)
{
    const QJsonValue job = status["jobStatus"];
    resource.state = status["lifecycleState"].toString(
        status["blueGreenState"].toString(status["state"].toString(u"CREATED"_s)));
    resource.error = errorText(status["error"].toString());
    if (status["observedGeneration"].isDouble())
        resource.observedGeneration = status["observedGeneration"].toInteger();
    resource.isSuspended = textAt(resource.spec(), u"job.state"_s) == "suspended"_L1;
    resource.job = JobId::orEmpty(job["jobId"].toString());
    resource.jobName = job["jobName"].toString();
    resource.jobState = job["state"].toString();
    if (const qint64 updated = textAt(job["updateTime"]).toLongLong(); updated > 0)
        resource.jobSeenAt = fromEpochMs(updated);
    resource.savepoint = status["path"].toString(
        job["upgradeSavepointPath"].toString(job["savepointInfo"]["lastSavepoint"]["location"].toString()));
}

void readSpotify(FlinkResource& resource, const QJsonValue& status)
{
    const QJsonValue job = status["components"]["job"];
    resource.state = status["state"].toString(u"Creating"_s);
    resource.error = singleLine(scrub(job["failureReasons"].toVariant().toStringList().join(u' ')), 800);
    resource.job = JobId::orEmpty(job["id"].toString());
    resource.jobName = job["name"].toString();
    resource.jobState = job["state"]
                            .toString()
                            .toUpper()
                            .replace("CANCELLED"_L1, "CANCELED"_L1)
                            .replace("SUCCEEDED"_L1, "FINISHED"_L1);
    resource.isSuspended = resource.jobState == "CANCELED"_L1;
    resource.jobSeenAt = kubeTime(status["lastUpdateTime"]);
    resource.savepoint = job["savepointLocation"].toString();
}

/// Whether a set of managed fields holds any field of the patch.
bool holdsAny(const QJsonObject& fields, const QJsonObject& patch)
{
    return std::ranges::any_of(patch.keys(), [&](const QString& key) {
        const QJsonValue owned = fields["f:"_L1 + key];
        return owned.isObject() && (!patch[key].isObject() || owned.toObject().isEmpty() ||
                                    holdsAny(owned.toObject(), patch[key].toObject()));
    });
}

} // namespace

QString nameOf(ResourceType type)
{
    return typeNames.at(static_cast<int>(type));
}

KubeKind kindOf(ResourceType type)
{
    if (type == ResourceType::Native)
        return {u"apps/v1"_s, u"deployments"_s};
    return {type == ResourceType::Spotify ? u"flinkoperator.k8s.io/v1beta1"_s : u"flink.apache.org/v1beta1"_s,
            nameOf(type).toLower() + u's'};
}

std::optional<ResourceType> resourceTypeOf(const QJsonObject& object)
{
    const qsizetype index = typeNames.indexOf(object["kind"].toString());
    const auto type = static_cast<ResourceType>(std::max<qsizetype>(index, 0));
    return index >= 0 && object["apiVersion"].toString().startsWith(kindOf(type).group() + u'/')
               ? std::optional(type)
               : std::nullopt;
}

JobId ResourceRef::key() const
{
    const QString text = u"%1/%2/%3"_s.arg(nameOf(type), space, name);
    return JobId::orEmpty(
        QString::fromLatin1(QCryptographicHash::hash(text.toUtf8(), QCryptographicHash::Md5).toHex()));
}

FlinkResource::FlinkResource(ResourceType type, QJsonObject json) : object(std::move(json))
{
    const QJsonValue metadata = object.value("metadata"_L1);
    const QJsonValue status = object.value("status"_L1);
    ref = {type, metadata["namespace"].toString(), metadata["name"].toString()};
    key = ref.key();
    cluster = ref.name;
    generation = metadata["generation"].toInteger();
    created = kubeTime(metadata["creationTimestamp"]);
    for (const QJsonValue owner : metadata["ownerReferences"].toArray())
        parent = resourceTypeOf(owner.toObject()) ? owner["name"].toString() : parent;
    hasJob = spec().value("job"_L1).isObject();
    if (type == ResourceType::Native)
        state = status["availableReplicas"].toInt() > 0 ? u"Available"_s : u"Waiting"_s;
    else if (type == ResourceType::Spotify)
        readSpotify(*this, status);
    else
        readApache(*this, status);
    if (type == ResourceType::SessionJob)
        cluster = textAt(spec(), u"deploymentName"_s);
    if (type == ResourceType::Snapshot)
        cluster = textAt(spec(), u"jobReference.name"_s);
    if (type == ResourceType::BlueGreen)
        cluster += state.endsWith("GREEN"_L1) ? "-green"_L1 : "-blue"_L1;
    if (metadata["deletionTimestamp"].isString())
        state = u"DELETING"_s;
}

QJsonObject FlinkResource::spec() const
{
    return valueAt(object, ref.type == ResourceType::BlueGreen ? u"spec.template.spec"_s : u"spec"_s)
        .toObject();
}

QJsonObject FlinkResource::patchOf(const QJsonObject& specPatch) const
{
    return nested((ref.type == ResourceType::BlueGreen ? u"spec template spec"_s : u"spec"_s).split(u' '),
                  specPatch);
}

bool FlinkResource::isNativeApplication() const
{
    return ref.type == ResourceType::Native && flatten(valueAt(spec(), u"template.spec.containers"_s))
                                                   .values()
                                                   .join(u' ')
                                                   .contains("kubernetes-application"_L1);
}

QString FlinkResource::settingsKey() const
{
    return ref.type == ResourceType::Spotify ? u"flinkProperties"_s : u"flinkConfiguration"_s;
}

Settings FlinkResource::settings() const
{
    return flattenConfiguration(spec().value(settingsKey()).toObject());
}

QJsonObject FlinkResource::reconciledSpec() const
{
    const bool isBlueGreen = ref.type == ResourceType::BlueGreen;
    const QString text = textAt(object, isBlueGreen ? u"status.lastReconciledSpec"_s
                                                    : u"status.reconciliationStatus.lastReconciledSpec"_s);
    return valueAt(QJsonDocument::fromJson(text.toUtf8()).object(),
                   isBlueGreen ? u"spec.template.spec"_s : u"spec"_s)
        .toObject();
}

JobSpec FlinkResource::jobSpec() const
{
    const QJsonValue own = spec().value("job"_L1);
    const bool isSpotify = ref.type == ResourceType::Spotify;
    JobSpec read;
    read.jar = own[isSpotify ? "jarFile"_L1 : "jarURI"_L1].toString();
    read.entryClass = own[isSpotify ? "className"_L1 : "entryClass"_L1].toString();
    read.arguments = own["args"].toVariant().toStringList();
    if (own["parallelism"].toInt() > 0)
        read.parallelism = own["parallelism"].toInt();
    read.settings = settings();
    read.allowNonRestoredState = own["allowNonRestoredState"].toBool();
    return read;
}

QString FlinkResource::podLabel() const
{
    return ref.type == ResourceType::Spotify ? u"cluster"_s : u"app"_s;
}

std::vector<Pod::Mount> FlinkResource::mounts() const
{
    const QJsonValue own = spec();
    std::vector<Pod::Mount> found;
    const QJsonObject spotify{{"spec", QJsonObject{{"volumes", own["jobManager"]["volumes"]},
                                                   {"containers", QJsonArray{own["jobManager"]}}}}};
    for (const QJsonValue& pod : {own["podTemplate"], own["jobManager"]["podTemplate"],
                                  own["taskManager"]["podTemplate"], own["template"], QJsonValue(spotify)})
        std::ranges::move(Pod::from(pod).mounts, std::back_inserter(found));
    return found;
}

QString FlinkResource::managerOf(const QJsonObject& patch) const
{
    const QJsonValue metadata = object["metadata"];
    QString clues =
        (metadata["labels"].toObject().keys() + metadata["annotations"].toObject().keys()).join(u' ');
    for (const QJsonValue entry : metadata["managedFields"].toArray()) {
        if (holdsAny(entry["fieldsV1"].toObject(), patch))
            clues += u' ' + entry["manager"].toString();
    }
    if (clues.contains("argocd"_L1))
        return u"Argo CD"_s;
    if (clues.contains("fluxcd"_L1) || clues.contains("kustomize-controller"_L1) ||
        clues.contains("helm-controller"_L1))
        return u"Flux"_s;
    return clues.contains("helm"_L1) ? u"Helm"_s : QString();
}

} // namespace drey
