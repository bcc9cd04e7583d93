#pragma once

#include "core/platform/FlinkResource.h"

namespace drey {

/// What an operator will do about a change of a resource's spec, by its own rules.
struct SpecDiff {
    /// From the mildest on.
    enum class Change { None, Ignore, Scale, Upgrade, SavepointRedeploy };

    struct Field {
        QString path;
        std::optional<QString> old; ///< Secrets are masked in both.
        std::optional<QString> now;
        Change change;

        [[nodiscard]] QString text() const;
    };

    Change change = Change::None;
    std::vector<Field> fields;
    /// What the operator will do, in a sentence.
    QString effect;
    /// Why state would be discarded; empty when none would.
    QString stateLoss;
    /// The upgrade mode that keeps the state, where the present one does not and another is possible.
    QString safeMode;
    /// Each condition of scaling in place that does not hold.
    QStringList unmet;
    QStringList warnings;
    /// Why the operator would reject the change.
    QString rejection;
};

/// `none`, `ignore`, `scale`, `upgrade` or `savepoint-redeploy`.
QString changeName(SpecDiff::Change change);

/// `old` may carry the live status. `host` is the session cluster of a session job, where that is known.
SpecDiff diffSpecs(const FlinkResource& old, const FlinkResource& now, const FlinkResource* host = nullptr);

inline const QString parallelismOverridesKey = u"pipeline.jobvertex-parallelism-overrides"_s;
/// By vertex ID, from the one setting or from a setting for each vertex.
QMap<QString, int> overridesIn(const Settings& settings);
bool hasAutoscaler(const Settings& settings);

} // namespace drey
