#pragma once

#include "ui/job/JobTab.h"

class QLabel;

namespace drey::ui {

class CheckpointsTab : public JobTab
{
public:
    CheckpointsTab();

    void refresh(const JobScene& scene) override;

private:
    QLabel* m_summary;
    Table* m_history;
};

} // namespace drey::ui
