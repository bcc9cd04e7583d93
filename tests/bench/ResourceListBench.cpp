#include "core/base/FanOut.h"
#include "tests/bench/Meters.h"
#include "tests/support/ControlPlane.h"
#include "tests/support/Test.h"
#include "tests/support/Window.h"

namespace {

constexpr size_t count = 2000;

Task<> write(KubeClient* client, KubeRequest request, Millis pause)
{
    const auto stored = AWAIT(client->send(request));
    if (!stored)
        qFatal("%s", qPrintable(stored.error().message));
    AWAIT(delay(pause));
}

} // namespace

/// How fast the window lists many FlinkDeployments of a real API server, and how long it stalls while they
/// change.
class ResourceListBench : public QObject
{
    Q_OBJECT

private slots:
    void twoThousandDeployments()
    {
        ControlPlane plane;
        VERIFY_OK(plane.start());
        const KubeKind kind = kindOf(ResourceType::Deployment);
        Task<> writing;
        restart(
            writing, fanOut(count, 8, [&](size_t index) {
                return write(
                    &plane.admin(),
                    {"POST", kind.path("team-a"),
                     yaml(
                         u"{apiVersion: flink.apache.org/v1beta1, kind: FlinkDeployment, metadata: {name: job-%1}, spec: {image: \"flink:1.20\", flinkVersion: v1_20, serviceAccount: flink, flinkConfiguration: {taskmanager.numberOfTaskSlots: \"2\", state.checkpoints.dir: \"s3://state/c\"}, jobManager: {resource: {cpu: 1, memory: 2g}}, taskManager: {resource: {cpu: 1, memory: 2g}}, job: {jarURI: \"local:///job.jar\", parallelism: 2}}}"_s
                             .arg(index))},
                    0ms);
            }));
        QVERIFY(eventually([&] { return !writing.isRunning(); }, 5min));

        Sandbox sandbox{Pace()};
        QElapsedTimer clock;
        clock.start();
        Window window(sandbox, {.profile = {}, .url = {}, .job = {}, .context = "admin"});
        QVERIFY(eventually(
            [&] {
                const auto* table = qobject_cast<ui::Table*>(window.visible("resources"));
                return table != nullptr && table->model()->rowCount() == count;
            },
            60s));
        report("time to list them", elapsedMs(clock), "ms");

        const StallMeter stalls;
        restart(writing, fanOut(500, 2, [&](size_t index) {
                    return write(&plane.admin(),
                                 {"PATCH", kind.path("team-a", u"job-%1"_s.arg(index)) + "/status",
                                  yaml("status: {lifecycleState: STABLE}"), "application/merge-patch+json"},
                                 30ms);
                }));
        QVERIFY(eventually([&] { return !writing.isRunning(); }, 5min));
        stalls.report();
        QTRY_COMPARE(window.text("resources").count("STABLE"), 500);
    }
};

DREY_TEST(ResourceListBench)
#include "ResourceListBench.moc"
