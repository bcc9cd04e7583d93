#include "tests/support/Test.h"

#include <QScopeGuard>

namespace {

Task<> count(int* steps, bool* unwound)
{
    const auto guard = qScopeGuard([unwound] { *unwound = true; });
    while (true) {
        ++*steps;
        AWAIT(delay(1ms));
    }
}

Task<> outer(int* steps, bool* unwound)
{
    AWAIT(count(steps, unwound));
}

Task<bool> ringsEarly(Alarm* alarm)
{
    AWAIT(alarm->wait(1h));
    co_return true;
}

} // namespace

class TaskTest : public QObject
{
    Q_OBJECT

private slots:
    void destroyingATaskCancelsWhatItAwaits()
    {
        int steps = 0;
        bool unwound = false;
        Task<> task;
        restart(task, outer(&steps, &unwound));
        QVERIFY(eventually([&] { return steps > 3; }));
        task = {};
        QVERIFY(unwound);
        const int stoppedAt = steps;
        pass(30ms);
        QCOMPARE(steps, stoppedAt);
    }

    void aRingBeforeTheWaitCounts()
    {
        Alarm alarm;
        alarm.ring();
        QVERIFY(wait(ringsEarly(&alarm)));
    }

    void offloadedWorkLeavesTheMainThread()
    {
        QVERIFY(wait(offload([] { return QThread::currentThread(); })) != QThread::currentThread());
    }
};

DREY_TEST(TaskTest)
#include "TaskTest.moc"
