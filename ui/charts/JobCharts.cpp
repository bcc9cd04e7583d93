#include "ui/charts/JobCharts.h"

#include "core/base/Format.h"
#include "core/base/Result.h"

#include <QGridLayout>

namespace drey::ui {

namespace {

struct LineSpec {
    Measure measure;
    QString name;
    Tone tone;
    ChartLine::Shape shape;
};

struct ChartSpec {
    QString title;
    ChartScale scale;
    std::vector<LineSpec> lines;
};

const ChartSpec& specOf(JobCharts::Kind kind)
{
    using enum ChartLine::Shape;
    const auto state = [](double level) {
        return QStringList{u"ended"_s, u"not up"_s, u"running"_s}.value(qRound(level));
    };
    const auto percent = [](double share) { return u"%1%"_s.arg(qRound(share * 100)); };
    const auto duration = [](double value) { return formatDuration(Millis(qRound64(value))); };
    const auto bytes = [](double value) { return formatBytes(qRound64(value)); };
    static const std::vector<ChartSpec> specs{
        {u"Job state"_s, {state, 2}, {{Measure::State, {}, Tone::Good, Steps}}},
        {u"Parallelism"_s,
         {formatCount},
         {{Measure::Running, u"running"_s, Tone::Good, Steps},
          {Measure::Wanted, u"wanted"_s, Tone::Accent, DashedSteps}}},
        {u"Records per second"_s,
         {formatCount},
         {{Measure::RecordsIn, u"in"_s, Tone::Accent, Line},
          {Measure::RecordsOut, u"out"_s, Tone::Good, Line}}},
        {u"Load"_s,
         {percent, 1},
         {{Measure::Busy, u"busy"_s, Tone::Bad, Line},
          {Measure::BackPressure, u"back pressure"_s, Tone::Warning, Line}}},
        {u"Checkpoint duration"_s, {duration}, {{Measure::CheckpointDuration, {}, Tone::Accent, Points}}},
        {u"Checkpoint size"_s, {bytes, {}, true}, {{Measure::CheckpointSize, {}, Tone::Accent, Points}}},
    };
    return specs.at(static_cast<size_t>(kind));
}

} // namespace

JobCharts::JobCharts(const std::vector<Kind>& kinds, int columns)
{
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setSpacing(8);
    for (const Kind kind : kinds) {
        auto* chart = new TimeChart(specOf(kind).title, specOf(kind).scale);
        grid->addWidget(chart, grid->count() / columns, grid->count() % columns);
        m_charts.emplace_back(kind, chart);
        connect(chart, &TimeChart::hovered, this, [this](std::optional<Instant> time) {
            for (const auto& each : m_charts)
                each.second->setHover(time);
        });
    }
}

void JobCharts::setHistory(const JobHistory* history, const QString& vertex, Millis span,
                           std::vector<ChartMark> operations)
{
    const JobHistory none;
    const JobHistory& shown = history != nullptr ? *history : none;
    ChartData common{now() - span, now(), {}, std::move(operations)};
    for (const Instant restart : shown.restarts())
        common.marks.push_back({restart, u"Restarted"_s, false});
    for (const auto& [kind, chart] : m_charts) {
        ChartData data = common;
        for (const LineSpec& line : specOf(kind).lines)
            data.lines.push_back(
                {line.name, line.tone, line.shape, shown.series(line.measure, vertex, data.from)});
        chart->setData(std::move(data));
    }
}

} // namespace drey::ui
