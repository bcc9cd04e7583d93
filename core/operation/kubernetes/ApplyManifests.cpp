#include "core/operation/kubernetes/ApplyManifests.h"

#include "core/base/Format.h"
#include "core/kube/Json.h"
#include "core/platform/KubeSite.h"

#include <QJsonArray>
#include <QRegularExpression>

namespace drey {

namespace {

constexpr size_t mostDocuments = 100;

struct Served {
    KubeKind kind;
    bool isNamespaced;
};

Task<Result<Served>> discover(KubeClient* client, QString apiVersion, QString kind)
{
    static const QRegularExpression form(uR"(\A(?:[a-z0-9][a-z0-9.-]*/)?v[a-z0-9]+\z)"_s);
    Result<QJsonObject> group;
    if (apiVersion.contains(form))
        group = AWAIT(client->get((apiVersion.contains(u'/') ? "/apis/"_L1 : "/api/"_L1) + apiVersion));
    if (!group && group.error().kind != ErrorKind::NotFound)
        co_return fail(group.error());
    for (const QJsonValue served : group.value_or(QJsonObject())["resources"].toArray()) {
        if (served["kind"] == kind && !served["name"].toString().contains(u'/'))
            co_return Served{{apiVersion, served["name"].toString()}, served["namespaced"].toBool()};
    }
    co_return fail(
        ErrorKind::BadInput,
        u"The cluster has no kind \"%1\" in \"%2\". Check the spelling, and that its operator is installed."_s
            .arg(singleLine(kind, 60), singleLine(apiVersion, 60)));
}

/// Drey's own earlier patches count as another owner.
bool isOnlyWithDrey(const QString& conflict)
{
    static const QRegularExpression other(uR"(conflicts? with "(?!drey"))"_s);
    return conflict.startsWith("Apply failed"_L1) && !conflict.contains(other);
}

} // namespace

QString atItsLine(const QString& message, const YamlDocument& document)
{
    static const QRegularExpression field(uR"(\b(?:spec|metadata|data)(?:\.[\w-]+|\[\d+\])+)"_s);
    return u"Line %1: %2"_s.arg(QString::number(document.lineOf(field.match(message).captured())), message);
}

QString ApplyManifests::title() const
{
    if (m_documents.size() != 1)
        return "Apply "_L1 + countOf(std::ssize(m_documents), u"manifest"_s);
    return singleLine(u"Apply %1 %2"_s.arg(textAt(m_documents[0].json, u"kind"_s),
                                           textAt(m_documents[0].json, u"metadata.name"_s)),
                      140);
}

Task<Result<>> ApplyManifests::planDocument(Plan* plan, PlanInput input, QJsonObject manifest)
{
    KubeSite& site = *input.cluster->platform().site();
    KubeClient* client = site.client().get();
    const QString name = textAt(manifest, u"metadata.name"_s);
    if (name.isEmpty() || name.startsWith(u'.') || textAt(manifest, u"kind"_s).isEmpty())
        co_return fail(ErrorKind::BadInput, u"A manifest needs apiVersion, kind and metadata.name."_s);
    const auto served = AWAIT(discover(client, textAt(manifest, u"apiVersion"_s), textAt(manifest, u"kind"_s)));
    CO_TRY(served);
    const QString own = textAt(manifest, u"metadata.namespace"_s);
    const QString space = !served->isNamespaced ? QString() : own.isEmpty() ? site.homeNamespace() : own;
    const auto present = AWAIT(client->get(served->kind.path(space, name)));
    if (!present && present.error().kind != ErrorKind::NotFound)
        co_return fail(present.error());
    const auto type = resourceTypeOf(manifest);
    manifest = mergePatch(
        manifest, {{"status", QJsonValue()}, {"metadata", QJsonObject{{"managedFields", QJsonValue()}}}});

    while (true) {
        ObjectWrite write(ObjectWrite::Method::Apply, served->kind, space, name, manifest,
                          present.value_or(QJsonObject()));
        auto result = AWAIT(write.rehearse(client));
        QString taken;
        if (!result && result.error().kind == ErrorKind::Conflict &&
            result.error().message.startsWith("Apply failed"_L1)) {
            taken = isOnlyWithDrey(result.error().message) ? QString() : result.error().message;
            if (!taken.isEmpty() && !m_forcesConflicts)
                co_return fail(
                    ErrorKind::Conflict,
                    taken +
                        " Change it where its owner keeps it, or take the field over (--force-conflicts)."_L1);
            write.forceConflicts();
            result = AWAIT(write.rehearse(client));
        }
        CO_TRY(result);
        const Plan before = *plan;
        if (!taken.isEmpty())
            plan->warn("field-ownership", "Takes fields over from their owner. "_L1 + taken);
        plan->steps << u"%1 %2%3."_s.arg(present ? u"Update"_s : u"Create"_s, write.label(),
                                         space.isEmpty() ? QString() : " in the namespace "_L1 + space);
        if (type && present) {
            const SpecDiff diff = AWAIT(
                write.foresee(plan, input, FlinkResource(*type, *present), FlinkResource(*type, *result)));
            if (m_keepsState && !diff.safeMode.isEmpty()) {
                addToPatch(manifest, FlinkResource(*type, manifest)
                                         .patchOf(nested({u"job"_s, u"upgradeMode"_s}, diff.safeMode)));
                *plan = before;
                continue;
            }
        }
        if (type == ResourceType::Snapshot)
            write.goal = {Goal::Kind::Snapshot, u"status.state"_s, u"COMPLETED"_s};
        else if (type && !present)
            write.goal.kind =
                FlinkResource(*type, *result).isSuspended ? Goal::Kind::Stored : Goal::Kind::Running;
        if (type && m_key.isEmpty())
            m_key = ResourceRef{*type, space, name}.key();
        m_writes.push_back(write);
        co_return {};
    }
}

Task<Result<Plan>> ApplyManifests::plan(PlanInput input)
{
    KubeSite* site = input.cluster->platform().site();
    if (site == nullptr || m_documents.empty() || m_documents.size() > mostDocuments)
        co_return fail(ErrorKind::BadInput, site == nullptr
                                                ? u"Manifests go to a Kubernetes context (--context)."_s
                                                : u"Give 1 to %1 manifests."_s.arg(mostDocuments));
    const auto loaded = AWAIT(site->load());
    CO_TRY(loaded);
    Plan plan;
    plan.title = title();
    m_writes.clear();
    for (const YamlDocument& document : m_documents) {
        const auto planned = AWAIT(planDocument(&plan, input, document.json));
        if (!planned && !planned.error().isAnswer() && planned.error().kind != ErrorKind::BadInput &&
            planned.error().kind != ErrorKind::Forbidden)
            co_return fail(planned.error());
        if (!planned)
            plan.block("dry-run", atItsLine(planned.error().message, document));
    }
    if (!plan.has(Check::Level::Blocker))
        plan.fine("dry-run", u"The API server takes %1 in a dry run."_s.arg(
                                 m_documents.size() == 1 ? u"it"_s : u"them all"_s));
    if (!m_key.isEmpty())
        plan.steps << u"Follow the operator, and then Flink itself, until each job runs."_s;
    co_return plan;
}

} // namespace drey
