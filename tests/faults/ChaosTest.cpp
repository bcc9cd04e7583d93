#include "tests/chaos/ChaosRun.h"
#include "tests/chaos/ModelFlink.h"
#include "tests/chaos/RealChaosCluster.h"
#include "tests/support/Pki.h"
#include "tests/support/Test.h"

/// DREY_SEEDS=FIRST-LAST chooses other runs. A seed fixes every random choice, but not the timing.
class ChaosTest : public QObject
{
    Q_OBJECT

    Pki m_pki;
    std::optional<RealChaosCluster> m_flink;
    QMap<QString, int> m_tally;

    static void addSeeds(const QString& usual)
    {
        const QString range = qEnvironmentVariable("DREY_SEEDS", usual);
        QTest::addColumn<quint32>("seed");
        for (quint32 seed = range.section('-', 0, 0).toUInt(); seed <= range.section('-', -1).toUInt(); ++seed)
            QTest::addRow("%u", seed) << seed;
    }

    void play(const ChaosCluster& cluster, quint32 seed)
    {
        ChaosRun run(cluster, seed);
        const QString fouls = run.play();
        for (const auto& [name, count] : run.tally().asKeyValueRange())
            m_tally[name] += count;
        ++m_tally["runs"];
        QTextStream(stdout) << fouls;
        QVERIFY2(fouls.isEmpty(), qPrintable(fouls.section('\n', 0, 0)));
    }

private slots:
    void initTestCase()
    {
        m_pki.makeRotationSet();
        m_pki.run("mkdir live && cp first.p12 live/keystore && cp trust.p12 live/truststore");
    }

    void onAModel_data() { addSeeds("1-10"); }
    void onAModel()
    {
        QFETCH(quint32, seed);
        const bool hasHighAvailability = seed % 3 == 0;
        ModelFlink flink(seed, m_pki.file("live"), hasHighAvailability);
        play({flink.url(), {}, 40, hasHighAvailability, m_pki.file("."), [&flink] { return flink.restart(); }},
             seed);
    }

    void onRealFlink_data() { addSeeds("1"); }
    void onRealFlink()
    {
        QFETCH(quint32, seed);
        // One cluster serves all seeds of a process, so the first decides.
        if (!m_flink)
            m_flink.emplace(m_pki.file("."), seed % 2 == 1);
        const auto cluster = m_flink->ready();
        VERIFY_OK(cluster);
        play(*cluster, seed);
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
        for (const QString kind : {"submit", "rescale", "stop", "cancel", "recover", "upgrade", "rotate"})
            QVERIFY2(m_tally["runs"] < 100 || m_tally[kind + " converged"] > 0, qPrintable(kind));
    }
};

DREY_TEST(ChaosTest)
#include "ChaosTest.moc"
