#pragma once

#include "core/operation/Cancel.h"
#include "ui/changes/ChangeDialog.h"

namespace drey::ui {

class CancelDialog : public ChangeDialog
{
public:
    CancelDialog(Console& console, const JobRef& job) : ChangeDialog(console, job, u"Cancel job"_s)
    {
        build(nullptr, "danger");
        resize(580, 340);
    }

private:
    [[nodiscard]] Result<OperationPtr> operation() const override
    {
        return std::make_shared<Cancel>(ref().job);
    }
};

} // namespace drey::ui
