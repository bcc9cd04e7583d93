#pragma once

#include "core/kube/Yaml.h"
#include "core/operation/kubernetes/KubeOperation.h"

namespace drey {

/// Applies the documents of a YAML file in order, by server-side apply, and follows each Flink resource.
class ApplyManifests : public KubeOperation
{
public:
    static constexpr QLatin1StringView kindName{"apply"};

    /// With `forcesConflicts`, it takes over fields that others own.
    ApplyManifests(YamlDocuments documents, bool forcesConflicts)
        : m_documents(std::move(documents)), m_forcesConflicts(forcesConflicts)
    {}
    explicit ApplyManifests(const OperationRecord& record) : KubeOperation(record) {}

    [[nodiscard]] QString kind() const override { return kindName; }
    [[nodiscard]] bool changesJob() const override { return false; }
    [[nodiscard]] QString title() const override;
    Task<Result<Plan>> plan(PlanInput input) override;

private:
    Task<Result<>> planDocument(Plan* plan, PlanInput input, QJsonObject manifest);

    YamlDocuments m_documents;
    bool m_forcesConflicts = false;
};

/// "Line N: message", by the field that the API server's message names.
QString atItsLine(const QString& message, const YamlDocument& document);

} // namespace drey
