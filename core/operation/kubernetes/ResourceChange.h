#pragma once

#include "core/operation/Intent.h"
#include "core/operation/kubernetes/KubeOperation.h"

namespace drey {

/// Carries out an intent through the operator that owns the job. It never writes to Flink, which the operator
/// would undo.
class ResourceChange : public KubeOperation
{
public:
    static constexpr QLatin1StringView kindName{"resource-change"};

    /// With no owner, the plan is refused.
    ResourceChange(const FlinkResource* owner, Intent intent);
    explicit ResourceChange(const OperationRecord& record)
        : KubeOperation(record), m_intent{Intent::Kind::Edit, record.job}
    {}

    [[nodiscard]] QString kind() const override { return kindName; }
    [[nodiscard]] QString title() const override;
    Task<Result<Plan>> plan(PlanInput input) override;

    /// Why this resource cannot take the intent now, as far as that is known without a plan.
    static std::optional<QString> whyNot(Intent::Kind kind, const FlinkResource& resource, KubeSite& site);

private:
    /// The patch of the spec, with what it aims at noted in the goal.
    Task<Result<QJsonObject>> patchFor(Plan* plan, PlanInput input, FlinkResource resource, Goal* goal);
    Task<Result<QJsonObject>> rescaling(Plan* plan, PlanInput input, FlinkResource resource, Goal* goal);
    Task<Result<QJsonObject>> recovering(Plan* plan, PlanInput input, FlinkResource resource, Goal* goal);
    QJsonObject snapshotByNonce(Plan& plan, const FlinkResource& resource, Goal& goal) const;
    [[nodiscard]] JobSpec editedJob(const FlinkResource& resource) const;

    /// The writes that are no patch of the spec.
    std::optional<ObjectWrite> otherWrite(Plan& plan, KubeSite& site, const FlinkResource& resource) const;
    Task<Result<>> planPatch(Plan* plan, PlanInput input, FlinkResource resource);

    std::optional<ResourceRef> m_ref;
    Intent m_intent;
    std::optional<Millis> m_repeatedWork;
};

} // namespace drey
