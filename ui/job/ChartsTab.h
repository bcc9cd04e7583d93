#pragma once

#include "ui/charts/JobCharts.h"
#include "ui/job/JobTab.h"

class QComboBox;

namespace drey::ui {

class ChartsTab : public JobTab
{
public:
    /// `changed` is called when the user chooses another vertex or range.
    explicit ChartsTab(const std::function<void()>& changed);

    void refresh(const JobScene& scene) override;

private:
    QComboBox* m_vertex;
    QComboBox* m_range;
    JobCharts* m_charts;
    QStringList m_vertexIds;
};

} // namespace drey::ui
