#pragma once

#include "core/flink/Checkpoint.h"
#include "core/monitor/RateTracker.h"

#include <QPointF>

#include <map>

namespace drey {

enum class Measure {
    State, ///< A StateLevel.
    Wanted,
    Running,
    RecordsIn,
    RecordsOut,
    Busy,
    BackPressure,
    CheckpointDuration,
    CheckpointSize,
};

enum class StateLevel { Ended, Changing, Running };

/// Points of epoch milliseconds and value. Between two segments nothing is known.
using Series = std::vector<QList<QPointF>>;

/// The last hour of one job, by this computer's clock.
class JobHistory
{
public:
    static constexpr Millis span = 1h;

    /// `clockOffset` is how far the cluster's clock is ahead.
    void add(Instant at, const JobDetails& job, const Requirements& wanted, const RateTracker& rates,
             Millis clockOffset);
    void addCheckpoints(const CheckpointStats& stats, Millis clockOffset);
    /// Nothing is known from here to the next sample.
    void addGap();

    /// For one vertex, or with an empty ID for the whole job: parallelism is then the sum, records are those
    /// that leave the sources and those that reach the last vertices, and load is that of the worst vertex.
    [[nodiscard]] Series series(Measure measure, const QString& vertex, Instant from) const;
    /// How far back the samples reach.
    [[nodiscard]] Millis age() const { return m_samples.empty() ? 0ms : now() - m_samples.front().at; }
    /// When the job came to run again, after a failure or a rescale.
    [[nodiscard]] const std::vector<Instant>& restarts() const { return m_restarts; }

private:
    /// NaN stands for unknown, which keeps an hour of a hundred vertices under 5 MB.
    struct Values {
        float wanted, running, recordsIn, recordsOut, busy, backPressure;
    };

    struct Sample {
        Instant at;
        StateLevel state;
        bool followsGap;
        Values job;
        std::vector<Values> vertices;
    };

    [[nodiscard]] Series checkpointSeries(Measure measure, Instant from) const;

    QHash<QString, size_t> m_columns;
    std::deque<Sample> m_samples;
    std::map<Instant, Checkpoint> m_checkpoints; ///< By the cluster's time of their trigger.
    Millis m_clockOffset{};
    std::vector<Instant> m_restarts;
    std::optional<Instant> m_runningSince;
    bool m_inGap = false;
};

} // namespace drey
