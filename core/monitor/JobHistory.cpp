#include "core/monitor/JobHistory.h"

#include <QSet>

#include <algorithm>
#include <cmath>

namespace drey {

namespace {

constexpr float unknown = std::numeric_limits<float>::quiet_NaN();
/// Samples further apart than this, as after a laptop's sleep, are not joined.
constexpr Millis longestLink = 30s;

float valueOf(std::optional<double> value)
{
    return value ? static_cast<float>(*value) : unknown;
}

StateLevel levelOf(const JobDetails& job)
{
    if (job.state.hasEnded())
        return StateLevel::Ended;
    return job.isFullyUp() ? StateLevel::Running : StateLevel::Changing;
}

} // namespace

void JobHistory::add(Instant at, const JobDetails& job, const Requirements& wanted, const RateTracker& rates,
                     Millis clockOffset)
{
    QSet<QString> feeding;
    for (const Vertex& vertex : job.vertices) {
        if (!m_columns.contains(vertex.id))
            m_columns.insert(vertex.id, static_cast<size_t>(m_columns.size()));
        for (const VertexInput& input : vertex.inputs)
            feeding << input.vertex;
    }
    constexpr Values nothing{unknown, unknown, unknown, unknown, unknown, unknown};
    Sample sample{at, levelOf(job),
                  std::exchange(m_inGap, false) ||
                      (!m_samples.empty() && at - m_samples.back().at > longestLink),
                  job.vertices.empty() ? nothing : Values{0, 0, 0, 0, unknown, unknown},
                  std::vector<Values>(static_cast<size_t>(m_columns.size()), nothing)};
    for (const Vertex& vertex : job.vertices) {
        const VertexRates rate = rates.rates(vertex.id);
        const int upper = wanted.contains(vertex.id) ? wanted[vertex.id].upper : -1;
        const Values values{upper > 0 && !job.state.hasEnded() ? static_cast<float>(upper) : unknown,
                            job.state.isRunning() ? static_cast<float>(vertex.tasksUp()) : 0,
                            valueOf(rate.recordsIn),
                            valueOf(rate.recordsOut),
                            valueOf(rate.busy),
                            valueOf(rate.backPressured)};
        sample.vertices[m_columns[vertex.id]] = values;
        sample.job.wanted += values.wanted;
        sample.job.running += values.running;
        // Flink counts only records that cross between vertices, so a job of one vertex has no throughput to
        // show.
        if (vertex.inputs.empty() && vertex.finishedTasks < vertex.parallelism)
            sample.job.recordsIn += feeding.isEmpty() ? unknown : values.recordsOut;
        if (!feeding.contains(vertex.id) && vertex.finishedTasks < vertex.parallelism)
            sample.job.recordsOut += feeding.isEmpty() ? unknown : values.recordsIn;
        sample.job.busy = std::fmax(sample.job.busy, values.busy);
        sample.job.backPressure = std::fmax(sample.job.backPressure, values.backPressure);
    }
    if (!job.state.isRunning())
        sample.job.recordsIn = sample.job.recordsOut = unknown;
    m_samples.push_back(std::move(sample));
    while (at - m_samples.front().at > span)
        m_samples.pop_front();

    if (job.runningSince > m_runningSince) {
        if (m_runningSince)
            m_restarts.push_back(*job.runningSince - clockOffset);
        m_runningSince = job.runningSince;
    }
    std::erase_if(m_restarts, [&](Instant restart) { return at - restart > span; });
}

void JobHistory::addCheckpoints(const CheckpointStats& stats, Millis clockOffset)
{
    m_clockOffset = clockOffset;
    for (const Checkpoint& checkpoint : stats.history) {
        if (checkpoint.triggered && checkpoint.status != Checkpoint::Status::InProgress)
            m_checkpoints.insert_or_assign(*checkpoint.triggered, checkpoint);
    }
    if (!m_checkpoints.empty())
        m_checkpoints.erase(m_checkpoints.begin(),
                            m_checkpoints.lower_bound(m_checkpoints.rbegin()->first - span));
}

void JobHistory::addGap()
{
    m_inGap = true;
}

Series JobHistory::series(Measure measure, const QString& vertex, Instant from) const
{
    if (measure == Measure::CheckpointDuration || measure == Measure::CheckpointSize)
        return checkpointSeries(measure, from);
    static const std::map<Measure, float Values::*> fields{
        {Measure::Wanted, &Values::wanted},       {Measure::Running, &Values::running},
        {Measure::RecordsIn, &Values::recordsIn}, {Measure::RecordsOut, &Values::recordsOut},
        {Measure::Busy, &Values::busy},           {Measure::BackPressure, &Values::backPressure}};
    const size_t column = m_columns.value(vertex, std::numeric_limits<size_t>::max());
    const auto valueIn = [&](const Sample& sample) {
        if (measure == Measure::State)
            return static_cast<float>(sample.state);
        if (vertex.isEmpty())
            return sample.job.*fields.at(measure);
        return column < sample.vertices.size() ? sample.vertices[column].*fields.at(measure) : unknown;
    };
    Series series;
    bool joined = false;
    auto sample = std::ranges::lower_bound(m_samples, from, {}, &Sample::at);
    for (sample -= sample == m_samples.begin() ? 0 : 1; sample != m_samples.end(); ++sample) {
        const float value = valueIn(*sample);
        if (!std::isnan(value) && (!joined || sample->followsGap))
            series.emplace_back();
        joined = !std::isnan(value);
        if (joined)
            series.back() << QPointF(static_cast<double>(toEpochMs(sample->at)), value);
    }
    return series;
}

Series JobHistory::checkpointSeries(Measure measure, Instant from) const
{
    Series series;
    std::optional<qint64> previous;
    auto each = m_checkpoints.lower_bound(from + m_clockOffset);
    for (each = each == m_checkpoints.begin() ? each : std::prev(each); each != m_checkpoints.end(); ++each) {
        const Checkpoint& checkpoint = each->second;
        if (checkpoint.status != Checkpoint::Status::Completed || !checkpoint.duration || !checkpoint.size)
            continue;
        // A missing number is a checkpoint that failed, or that Drey did not see.
        if (previous != checkpoint.id - 1)
            series.emplace_back();
        previous = checkpoint.id;
        const qint64 value =
            measure == Measure::CheckpointSize ? *checkpoint.size : checkpoint.duration->count();
        series.back() << QPointF(static_cast<double>(toEpochMs(each->first - m_clockOffset)),
                                 static_cast<double>(value));
    }
    return series;
}

} // namespace drey
