#pragma once

#include "ui/charts/TimeChart.h"

namespace drey::ui {

/// A grid of a job's charts that share their span of time and their pointer.
class JobCharts : public QWidget
{
public:
    enum class Kind { State, Parallelism, Throughput, Load, CheckpointDuration, CheckpointSize };

    JobCharts(const std::vector<Kind>& kinds, int columns);

    /// For one vertex, or with an empty ID for the whole job.
    void setHistory(const JobHistory* history, const QString& vertex, Millis span,
                    std::vector<ChartMark> operations);

private:
    std::vector<std::pair<Kind, TimeChart*>> m_charts;
};

} // namespace drey::ui
