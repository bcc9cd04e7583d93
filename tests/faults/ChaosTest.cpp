#include "tests/chaos/ChaosRun.h"
#include "tests/chaos/ModelFlink.h"
#include "tests/support/RealFlink.h"
#include "tests/support/Test.h"

/// DREY_SEEDS=FIRST-LAST chooses other runs. A seed fixes every random choice, but not the timing.
class ChaosTest : public QObject
{
    Q_OBJECT

    std::optional<RealFlink> m_flink;
    QMap<QString, int> m_tally;

    static void addSeeds(const QString& usual)
    {
        const QString range = qEnvironmentVariable("DREY_SEEDS", usual);
        QTest::addColumn<quint32>("seed");
        for (quint32 seed = range.section('-', 0, 0).toUInt(); seed <= range.section('-', -1).toUInt(); ++seed)
            QTest::addRow("%u", seed) << seed;
    }

    void play(const ChaosTarget& target, quint32 seed)
    {
        ChaosRun run(target, seed);
        const QString fouls = run.play();
        for (const auto& [name, count] : run.tally().asKeyValueRange())
            m_tally[name] += count;
        ++m_tally["runs"];
        QTextStream(stdout) << fouls;
        QVERIFY2(fouls.isEmpty(), qPrintable(fouls.section('\n', 0, 0)));
    }

private slots:
    void onAModel_data() { addSeeds("1-10"); }
    void onAModel()
    {
        QFETCH(quint32, seed);
        ModelFlink flink(seed);
        play({flink.url(), {}, 40, [&flink] { flink.forgetJobs(); }}, seed);
    }

    void onRealFlink_data() { addSeeds("1"); }
    void onRealFlink()
    {
        QFETCH(quint32, seed);
        if (!m_flink) {
            m_flink.emplace("2.2.0", Settings{{"web.refresh-interval", "50"},
                                              {"execution.checkpointing.interval", "1s"},
                                              {"jobmanager.adaptive-scheduler.scaling-interval.min", "0"}});
            VERIFY_OK(m_flink->start());
        }
        QVERIFY(m_flink->clear());
        play({m_flink->url(), m_flink->sampleJar(), 5}, seed);
    }

    void cleanupTestCase()
    {
        for (const auto& [name, count] : m_tally.asKeyValueRange())
            qInfo("%d × %s", count, qPrintable(name));
        m_flink.reset();
        // Drey would commit no foul if it did nothing.
        int converged = 0;
        for (const QString& name : m_tally.keys().filter("converged"))
            converged += m_tally[name];
        QVERIFY(m_tally["runs"] < 10 || converged >= m_tally["runs"] * 3 / 2);
    }
};

DREY_TEST(ChaosTest)
#include "ChaosTest.moc"
