#include "tests/support/Sandbox.h"
#include "tests/support/Test.h"

#include <QDir>

namespace {

/// The living processes whose command line names the folder.
QStringList processesIn(const QString& folder)
{
    QStringList found;
    for (const QString& id : QDir("/proc").entryList({"[0-9]*"})) {
        if (contentOf("/proc/" + id + "/cmdline").contains(folder.toUtf8()))
            found << id;
    }
    return found;
}

/// The addresses, as the kernel writes them, on which these processes listen.
QSet<QByteArray> listenersOf(const QStringList& processes)
{
    QSet<QByteArray> sockets;
    for (const QString& id : processes) {
        for (const QFileInfo& file : QDir("/proc/" + id + "/fd").entryInfoList(QDir::System | QDir::Files))
            sockets << file.symLinkTarget()
                           .section('[', 1)
                           .chopped(file.symLinkTarget().contains('[') ? 1 : 0)
                           .toUtf8();
    }
    QSet<QByteArray> addresses;
    for (const QByteArray& line : (contentOf("/proc/net/tcp") + contentOf("/proc/net/tcp6")).split('\n')) {
        const QByteArrayList fields = line.simplified().split(' ');
        if (fields.value(3) == "0A" && sockets.contains(fields.value(9)))
            addresses << fields[1].split(':').first();
    }
    return addresses;
}

} // namespace

class LocalClusterTest : public QObject
{
    Q_OBJECT

private slots:
    void itRunsTheSampleAndEndsWithDrey_data()
    {
        QTest::addColumn<bool>("killed");
        QTest::newRow("killed") << true;
        QTest::newRow("asked to end") << false;
    }

    void itRunsTheSampleAndEndsWithDrey()
    {
        QFETCH(bool, killed);
        const Sandbox sandbox;
        const ChildProcess drey;
        launch(*drey.get(), sandbox.command("drey", {"--local"}));
        QVERIFY(eventually(
            [&] {
                pass(1s);
                return sandbox.cli({"--profile", "Local", "jobs"}).json["jobs"][0]["state"] == "RUNNING";
            },
            5min));
        QCOMPARE(sandbox.cli({"report", "fleet", sandbox.path("fleet.csv")}).exit, 0);
        VERIFY_HAS(contentOf(sandbox.path("fleet.csv")), "Sample orders");
        const QStringList flink = processesIn(sandbox.path("data"));
        QCOMPARE(flink.size(), 2);
        QCOMPARE(listenersOf(flink), QSet<QByteArray>{"0100007F"});
        killed ? drey->kill() : drey->terminate();
        QVERIFY(drey->waitForFinished());
        QCOMPARE(drey->exitStatus(), killed ? QProcess::CrashExit : QProcess::NormalExit);
        QVERIFY(eventually([&] { return processesIn(sandbox.path("data")).isEmpty(); }));
        VERIFY_HAS(sandbox.cli({"--profile", "Local", "jobs"}).output, "not running");
    }
};

DREY_TEST(LocalClusterTest)
#include "LocalClusterTest.moc"
