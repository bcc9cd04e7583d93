#include "core/operation/Operation.h"

#include "core/operation/Cancel.h"
#include "core/operation/Rescale.h"
#include "core/operation/Submit.h"

#include <algorithm>

namespace drey {

const OperationRecord* PlanInput::pending() const
{
    const auto found = std::ranges::find_if(history, &OperationRecord::isPending);
    return found == history.end() ? nullptr : &*found;
}

OperationPtr restoreOperation(const OperationRecord& record)
{
    if (record.kind == Submit::kindName)
        return std::make_shared<Submit>(record);
    if (record.kind == Rescale::kindName)
        return std::make_shared<Rescale>(record);
    if (record.kind == Cancel::kindName)
        return std::make_shared<Cancel>(record);
    return nullptr;
}

QJsonValue instantToJson(std::optional<Instant> instant)
{
    return instant ? QJsonValue(toEpochMs(*instant)) : QJsonValue();
}

std::optional<Instant> instantFromJson(const QJsonValue& json)
{
    return json.isDouble() ? std::optional(fromEpochMs(json.toInteger())) : std::nullopt;
}

} // namespace drey
