#include "tests/bench/Meters.h"

#include "tests/support/Test.h"

#include <unistd.h>

namespace drey::test {

namespace {

/// The fields of /proc/PID/stat, from the third on.
QByteArrayList statusOf(qint64 process)
{
    const QByteArray line = contentOf(u"/proc/%1/stat"_s.arg(process));
    return line.mid(line.lastIndexOf(')') + 2).split(' ');
}

double mappedMb(qint64 process, const QString& field)
{
    const QString summary = QString::fromLatin1(contentOf(u"/proc/%1/smaps_rollup"_s.arg(process)));
    return QRegularExpression(uR"(\n%1: +(\d+))"_s.arg(field)).match(summary).captured(1).toDouble() * 1024 /
           1e6;
}

} // namespace

double cpuSeconds(qint64 process)
{
    const QByteArrayList fields = statusOf(process);
    return (fields.value(11).toDouble() + fields.value(12).toDouble()) /
           static_cast<double>(sysconf(_SC_CLK_TCK));
}

double memoryMb(qint64 process)
{
    return mappedMb(process, u"Pss"_s);
}

double residentMb(qint64 process)
{
    return mappedMb(process, u"Rss"_s);
}

QList<qint64> familyOf(qint64 process)
{
    QMultiHash<qint64, qint64> children;
    for (const QString& name : QDir(u"/proc"_s).entryList({u"[0-9]*"_s}, QDir::Dirs))
        children.insert(statusOf(name.toLongLong()).value(1).toLongLong(), name.toLongLong());
    QList<qint64> family{process};
    for (qsizetype index = 0; index < family.size(); ++index)
        family += children.values(family[index]);
    return family;
}

double quantile(QList<double> values, double share)
{
    std::ranges::sort(values);
    return values.value(qRound(share * static_cast<double>(values.size() - 1)), qQNaN());
}

double elapsedMs(const QElapsedTimer& clock)
{
    return static_cast<double>(clock.nsecsElapsed()) / 1e6;
}

void report(const QString& measure, double value, const QString& unit)
{
    const QString row = QString::fromUtf8(QTest::currentDataTag());
    QTextStream(stdout) << u"RESULT %1%2: %3 %4\n"_s.arg(row.isEmpty() ? row : row + ", "_L1, measure,
                                                         QString::number(value, 'f', value < 10 ? 2 : 0), unit);
}

StallMeter::StallMeter()
{
    m_clock.start();
    m_beat.setTimerType(Qt::PreciseTimer);
    m_beat.callOnTimeout([this] {
        m_gaps << elapsedMs(m_clock);
        m_clock.start();
    });
    m_beat.start(5ms);
}

void StallMeter::report() const
{
    test::report(u"longest stall"_s, quantile(m_gaps, 1), u"ms"_s);
    test::report(u"stalls over 50 ms"_s,
                 static_cast<double>(std::ranges::count_if(m_gaps, [](double gap) { return gap > 50; })));
}

} // namespace drey::test
