#pragma once

#include "core/flink/JobId.h"

#include <QStringList>

#include <optional>
#include <vector>

namespace drey {

struct Check {
    enum class Level {
        Fine,
        Warning,
        StateLoss, ///< Goes ahead only with the user's explicit consent.
        Blocker,
    };

    Level level;
    QString text;
};

/// `fine`, `warning`, `state-loss` or `blocker`.
QString levelName(Check::Level level);

enum class Consent { None, ToStateLoss };

/// What an operation would do and what is at risk. Making one changes nothing.
struct Plan {
    QString title;
    QString jobName;
    QStringList steps;
    std::vector<Check> checks;
    /// The fields of a Kubernetes resource that change, and the patch in YAML. Secrets are masked in both.
    QStringList changes;
    QString patch;
    /// What Operation::keepState would do; empty when there is no such way.
    QString saferWay;
    /// The ID of the pending operation that this one would end.
    QString supersedes;

    void fine(const QString& text) { checks.push_back({Check::Level::Fine, text}); }
    void warn(const QString& text) { checks.push_back({Check::Level::Warning, text}); }
    void risksState(const QString& text) { checks.push_back({Check::Level::StateLoss, text}); }
    void block(const QString& text) { checks.push_back({Check::Level::Blocker, text}); }

    [[nodiscard]] bool has(Check::Level level) const;
    /// Why the plan may not be applied; none when it may.
    [[nodiscard]] std::optional<QString> refusal(Consent consent) const;
};

} // namespace drey
