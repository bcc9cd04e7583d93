#include "core/operation/Plan.h"

#include <algorithm>

namespace drey {

QString levelName(Check::Level level)
{
    static const QStringList names{u"fine"_s, u"warning"_s, u"state-loss"_s, u"blocker"_s};
    return names.at(static_cast<int>(level));
}

bool Plan::has(Check::Level level) const
{
    return std::ranges::find(checks, level, &Check::level) != checks.end();
}

std::optional<QString> Plan::refusal(Consent consent) const
{
    const auto textsOf = [this](Check::Level level) {
        QStringList texts;
        for (const Check& check : checks) {
            if (check.level == level && !texts.contains(check.text))
                texts << check.text;
        }
        return texts.join(u' ');
    };
    if (has(Check::Level::Blocker))
        return textsOf(Check::Level::Blocker);
    if (has(Check::Level::StateLoss) && consent != Consent::ToStateLoss)
        return textsOf(Check::Level::StateLoss) +
               (saferWay.isEmpty() ? QString() : u" %1 (--keep-state)."_s.arg(saferWay)) +
               " To go ahead anyway, consent to losing state (--allow-state-loss)."_L1;
    return std::nullopt;
}

} // namespace drey
