#pragma once

#include "core/base/Time.h"

#include <QElapsedTimer>
#include <QTimer>

namespace drey::test {

/// Of all its threads, in user and system mode.
double cpuSeconds(qint64 process);
/// The proportional set size, in millions of bytes.
double memoryMb(qint64 process);
/// The resident set size, which counts shared libraries in full.
double residentMb(qint64 process);
/// The process and all that descend from it.
QList<qint64> familyOf(qint64 process);

/// The value that this share of the values does not exceed.
double quantile(QList<double> values, double share);
double elapsedMs(const QElapsedTimer& clock);

/// Prints one line of a benchmark's results.
void report(const QString& measure, double value, const QString& unit = {});

/// Measures the gaps between the ticks of a 5 ms timer on the GUI thread.
class StallMeter
{
public:
    StallMeter();

    void report() const;

private:
    QList<double> m_gaps;
    QElapsedTimer m_clock;
    QTimer m_beat;
};

} // namespace drey::test
