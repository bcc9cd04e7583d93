#include "core/operation/Intent.h"
#include "core/operation/kubernetes/Goal.h"
#include "core/platform/KubeSite.h"
#include "tests/support/FakeOperator.h"
#include "tests/support/Sandbox.h"
#include "tests/support/Test.h"

#include <QJsonArray>

/// Changes through an operator's resource: a real API server, real Flink behind a port-forward, and a stand-in
/// for the operator.
class OperatorTest : public QObject
{
    Q_OBJECT

    KubeWorld m_world;
    std::optional<Sandbox> m_sandbox;

    Exited cli(const QStringList& arguments, const QString& context = "team-a")
    {
        return m_sandbox->cli(QStringList{"--context", context} + arguments);
    }
    Exited apply(const QString& text, const QStringList& options = {})
    {
        return cli(QStringList{"apply", put(m_sandbox->path("manifest.yaml"), text.toUtf8())} + options);
    }
    QString field(const QString& name, const QString& path)
    {
        return m_world.plane.textAt(KubeWorld::pathOf(name), path);
    }

private slots:
    void initTestCase() { VERIFY_OK(m_world.start()); }
    void init() { m_sandbox.emplace(Pace{.observe = 200ms}); }
    void cleanup() { QVERIFY(m_world.clear()); }

    void deployedIsNotRescaled()
    {
        const auto job = m_world.deploy("orders", {}, "argocd-controller");
        VERIFY_OK(job);
        QCOMPARE(cli({"jobs"}).json["jobs"][0]["source"], "flink");
        VERIFY_HAS(cli({"restart", "orders", "--allow-state-loss"}, "viewer").verdict(),
                   "cannot patch resource \"flinkdeployments\"");
        m_world.operators->holdsRescale = true;
        const Exited held = cli({"rescale", "orders", "score=3", "--timeout", "5"});
        VERIFY_HAS(held.verdict(), "pending: The operator is done, and Flink is not: Score 1 of 3");
        VERIFY_HAS(held.output, "the operator falls back to a full upgrade");
        m_world.operators->holdsRescale = false;
        VERIFY_HAS(cli({"operations", "resume"}).json["operations"][0]["reason"].toString(),
                   "The operator has deployed generation 2. Flink shows Score 1 → 3.");
        const Exited second = cli({"rescale", job->text(), "audit=2"});
        VERIFY_HAS(second.verdict(), "converged");
        QCOMPARE(m_world.flink.running(*job), "1 1 3 2");
        QCOMPARE(field("orders", "spec.flinkConfiguration.pipeline.jobvertex-parallelism-overrides").count(':'),
                 2);
        const Exited planned = cli({"upgrade", "orders", "local:///v2.jar", "--keep-state", "--plan"});
        VERIFY_HAS(planned.output, "Argo CD manages this resource");
        QCOMPARE(planned.json["plan"]["patch"].toString(),
                 "spec:\n  job:\n    jarURI: local:///v2.jar\n    upgradeMode: savepoint\n");
    }

    void overridesDoNotPartAForwardEdge()
    {
        m_world.operators->jarToRun = m_world.flink.stateJar();
        const auto job = m_world.deploy("ledger", "upgradeMode: savepoint, args: [--shape, forward]");
        m_world.operators->jarToRun.clear();
        VERIFY_OK(job);
        const QString vertex = wait(m_world.flink.client().job(*job))->vertices.back().id;
        for (const QStringList& command :
             {QStringList{"rescale", "ledger", "Publish=2"},
              QStringList{"upgrade", "ledger", "local:///v2.jar", "-D",
                          "pipeline.jobvertex-parallelism-overrides=" + vertex + ":2"}})
            VERIFY_HAS(cli(command).verdict(), "refused: A FORWARD edge joins \"Balance\" and \"Publish\"");
        QCOMPARE(field("ledger", "metadata.generation"), "1");
    }

    void aRunThatDiesAfterItsStartDoesNotConverge()
    {
        m_world.operators->jarToRun = m_world.flink.stateJar();
        VERIFY_OK(m_world.plane.addPod("team-a", "brief-jm", "app: brief, component: jobmanager"));
        const Exited applied =
            apply(m_world.manifest("brief", "args: [--die-ms, '1500', --set, restart-strategy.type=none]"));
        m_world.operators->jarToRun.clear();
        VERIFY_HAS(applied.verdict(), "\"brief\" is FAILED");
        QCOMPARE(applied.exit, 1);
    }

    void stateOutlivesEveryChange()
    {
        const auto first = m_world.deploy("orders");
        VERIFY_OK(first);
        const Proof before = m_world.flink.proof(*first);
        VERIFY_HAS(cli({"restart", "orders"}).verdict(),
                   "refused: All of the job's state is discarded, because its upgradeMode is stateless");
        QCOMPARE(field("orders", "metadata.generation"), "1");
        const Exited restarted = cli({"restart", "orders", "--keep-state"});
        VERIFY_HAS(restarted.verdict(), "converged");
        QVERIFY(restarted.job() != *first && m_world.flink.proof(restarted.job()).continues(before));

        const QString savepoint = cli({"savepoint", "orders"}).json["path"].toString();
        QVERIFY(QFileInfo::exists(savepoint.mid(5)));
        QCOMPARE(m_world.plane.textAt(kindOf(ResourceType::Snapshot).path("team-a"),
                                      "items[0].spec.savepoint.disposeOnDelete"),
                 "false");
        VERIFY_HAS(cli({"suspend", "orders"}).verdict(),
                   "converged: The job is suspended. Its last state is file:");
        QCOMPARE(m_world.flink.countAlive(), 0);
        QVERIFY(m_world.flink.proof(cli({"resume", "orders"}).job()).continues(before));
        const Exited upgraded = cli({"upgrade", "orders", "local:///v2.jar", "-D", "fs.s3a.secret.key=MARKER"});
        QVERIFY(m_world.flink.proof(upgraded.job()).continues(before));
        QCOMPARE(field("orders", "spec.flinkConfiguration.fs.s3a.secret.key"), "MARKER");
        QVERIFY(!m_sandbox->stored().contains("MARKER"));

        VERIFY_HAS(cli({"recover", "orders", "--from", savepoint}).verdict(), "refused: The job still runs");
        QVERIFY(m_world.flink.clear());
        VERIFY_HAS(cli({"recover", "orders", "--from", savepoint}).verdict(), "restored from " + savepoint);
        VERIFY_HAS(cli({"delete", "orders"}).verdict(), "refused: The job ends with no savepoint");
        QCOMPARE(cli({"delete", "orders", "--allow-state-loss"}).verdict(),
                 "converged: flinkdeployments/orders is gone.");
    }

    void manifestsAreCheckedAppliedAndFollowed()
    {
        VERIFY_OK(m_world.plane.addPod("team-a", "fresh-jm", "app: fresh, component: jobmanager"));
        const QString map = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: extra}\ndata: {a: b}\n---\n";
        const QString manifest = m_world.manifest("fresh", "upgradeMode: savepoint");
        VERIFY_HAS(apply(map + QString(manifest).replace("image:", "imagee:")).verdict(), "refused: Line 10: ");
        QCOMPARE(m_world.plane.textAt("/api/v1/namespaces/team-a/configmaps/extra", "data.a"), "");
        VERIFY_HAS(apply(map + manifest).verdict(),
                   "converged: configmaps/extra is stored. flinkdeployments/fresh: The operator has deployed "
                   "generation 1. \"fresh\" runs");
        VERIFY_HAS(apply(manifest).verdict(), "converged: The operator has taken generation 1");

        m_world.operators->isPaused = true;
        VERIFY_OK(m_world.plane.patch(KubeWorld::pathOf("fresh"), "spec: {image: theirs}"));
        VERIFY_HAS(apply(manifest).verdict(),
                   "refused: Line 5: Apply failed with 1 conflict: conflict with \"test\"");
        m_world.operators->isPaused = false;
        VERIFY_HAS(
            apply(m_world.manifest("fresh", "upgradeMode: savepoint, parallelism: 0"), {"--force-conflicts"})
                .verdict(),
            "failed: The operator rejects generation 3");
        VERIFY_HAS(apply(m_world.manifest("fresh", "parallelism: 2")).verdict(),
                   "refused: All of the job's state is discarded");
    }

    void whatOthersWriteMeanwhileIsShown()
    {
        const auto job = m_world.deploy("orders", "upgradeMode: savepoint");
        VERIFY_OK(job);
        Workspace& workspace = m_sandbox->workspace();
        const ClusterPtr cluster = workspace.cluster(
            (*workspace.clusterInContext("team-a", {}))->profile().clusterIdIn("team-a", "orders"));
        VERIFY_OK(wait(cluster->platform().site()->load()));
        const auto begin = [&](const Intent& intent) {
            return workspace.operations().start(cluster, operationFor(*cluster, intent), Consent::None);
        };
        const QJsonObject opened = cluster->platform().ownerOf(*job)->object;

        m_world.operators->isPaused = true;
        const QString undone = begin({Intent::Kind::Restart, *job});
        TRY_HAS(m_sandbox->textOf(undone), "Waiting for the operator to see generation 2", 20);
        VERIFY_OK(
            m_world.plane.patch(KubeWorld::pathOf("orders"), "spec: {restartNonce: ~, serviceAccount: kept}"));
        VERIFY_HAS(textOf(m_sandbox->verdictOf(undone)),
                   "failed: The job is running. Generation 3 has undone the change");

        const QString joined = begin({Intent::Kind::Restart, *job});
        TRY_HAS(m_sandbox->textOf(joined), "to see generation 4", 20);
        VERIFY_OK(m_world.plane.patch(KubeWorld::pathOf("orders"), "spec: {image: theirs}"));
        m_world.operators->isPaused = false;
        VERIFY_HAS(textOf(m_sandbox->verdictOf(joined, 60s)),
                   "converged: The operator has deployed generation 5");
        VERIFY_HAS(stepsOf(m_sandbox->verdictOf(joined)),
                   "Someone has changed the spec meanwhile, to generation 5");
        VERIFY_HAS(textOf(m_sandbox->verdictOf(
                       begin({.kind = Intent::Kind::Edit, .job = *job, .opened = opened, .edited = {}}))),
                   "refused: Conflict: the spec has changed since you opened it");
    }

    void aSpotifyJobIsNeverRewound()
    {
        const QString path = ResourceRef{ResourceType::Spotify, "team-a", "tunes"}.path();
        VERIFY_OK(
            m_world.plane.addPod("team-a", "tunes-jobmanager-0", "cluster: tunes, component: jobmanager"));
        const Exited applied = apply("{apiVersion: flinkoperator.k8s.io/v1beta1, kind: FlinkCluster, metadata: "
                                     "{name: tunes}, spec: {flinkVersion: '1.20', image: {name: flink}, "
                                     "job: {jarFile: job.jar, savepointsDir: /savepoints}}}",
                                     {"--timeout", "30"});
        VERIFY_HAS(applied.verdict(), "converged");
        const QString early = cli({"savepoint", "tunes"}).json["path"].toString();
        VERIFY_HAS(cli({"cancel", "tunes"}).verdict(),
                   "converged: The job is CANCELED. Its last savepoint is file:");
        const Exited recovered = cli({"recover", "tunes", "--from", early});
        VERIFY_HAS(recovered.verdict(), "restored from " + early);
        const Proof later = m_world.flink.checkpointedProof(recovered.job());
        const Exited rescaled = cli({"rescale", "tunes", "all=2"});
        VERIFY_HAS(rescaled.verdict(), "converged");
        QCOMPARE(m_world.plane.textAt(path, "spec.job.fromSavepoint"), "");
        QCOMPARE(m_world.flink.running(rescaled.job()), "2 2 2 2");
        QVERIFY(m_world.flink.proof(rescaled.job()).continues(later));

        m_world.operators->isPaused = true;
        VERIFY_OK(m_world.plane.patch(path + "/status", "status: {components: {job: {id: ~}}}"));
        VERIFY_OK(m_world.plane.addPod("team-a", "submitter", "job-name: tunes-job-submitter"));
        VERIFY_OK(m_world.plane.patch(
            podKind.path("team-a", "submitter") + "/status",
            u"status: {containerStatuses: [{name: flink-main-container, image: i, imageID: '', ready: false, "
            "restartCount: 0, state: {terminated: {exitCode: 0, message: \"jobID: %1\\nmessage: done\"}}}]}"_s
                .arg(rescaled.job().text())));
        QCOMPARE(cli({"rescale", "tunes", "all=1", "--plan"}).json["jobId"], rescaled.job().text());
    }

    void aNativeClustersJobsGoThroughFlink()
    {
        const QString labels = "app: native, component: jobmanager, type: flink-native-kubernetes";
        VERIFY_OK(m_world.plane.create(
            kindOf(ResourceType::Native), "team-a",
            u"{metadata: {name: native, labels: {%1}}, spec: {selector: {matchLabels: {%1}}, "
            "template: {metadata: {labels: {%1}}, spec: {containers: [{name: main, image: flink}]}}}}"_s.arg(
                labels)));
        VERIFY_OK(m_world.plane.addPod("team-a", "native-1", labels));
        const Exited submitted =
            cli({"--cluster-id", "native", "submit", m_world.flink.sampleJar(), "--", "--name", "plain"});
        VERIFY_HAS(submitted.verdict(), "converged");
        QVERIFY(m_world.flink.awaitCheckpoint(submitted.job()));
        VERIFY_HAS(cli({"rescale", "plain", "score=2"}).verdict(), "converged: Score 1 → 2 in ");
    }

    void whatWasOnlyAskedForIsNotTakenAsDone()
    {
        m_world.operators->isPaused = true;
        VERIFY_OK(m_world.plane.create(
            kindOf(ResourceType::Deployment), "team-a",
            "{kind: FlinkDeployment, metadata: {name: stuck}, spec: {job: {state: suspended, upgradeMode: "
            "savepoint}}, "
            "status: {observedGeneration: 0, jobStatus: {state: RUNNING, upgradeSavepointPath: /old}}}"));
        VERIFY_HAS(cli({"delete", "stuck", "--plan"}).verdict(), "refused: The job ends with no savepoint");
        VERIFY_HAS(
            apply("{apiVersion: flink.apache.org/v1beta1, kind: FlinkDeployment, metadata: {name: stuck}, "
                  "spec: {job: {upgradeMode: stateless}}}",
                  {"--plan", "--force-conflicts"})
                .verdict(),
            "refused: The operator has not taken generation 1");

        const Goal stop{Goal::Kind::Suspended, "status.components.job.savepointLocation", "/old"};
        const FlinkResource failed(
            ResourceType::Spotify,
            yaml("status: {components: {job: {state: Failed, savepointLocation: /old}}}"));
        QCOMPARE(judgeStatus(stop, failed).outcome.value().verdict, Verdict::Failed);
    }

    void sessionJobsAndBlueGreenChildrenAreChangedThroughTheirOwners()
    {
        m_world.operators->isPaused = true;
        const QString id(32, 'b');
        VERIFY_OK(m_world.plane.create(kindOf(ResourceType::SessionJob), "team-a",
                                       u"{kind: FlinkSessionJob, metadata: {name: guest}, spec: "
                                       u"{deploymentName: host, job: {upgradeMode: savepoint}}, "
                                       "status: {jobStatus: {jobId: %1}}}"_s.arg(id)));
        QCOMPARE(cli({"cancel", id, "--plan"}).json["plan"]["title"], "Cancel FlinkSessionJob guest");
        const auto parent = m_world.plane.create(kindOf(ResourceType::BlueGreen), "team-a",
                                                 "{kind: FlinkBlueGreenDeployment, metadata: {name: pair}, "
                                                 "spec: {template: {spec: {job: {upgradeMode: savepoint}}}}}");
        VERIFY_OK(parent);
        VERIFY_OK(m_world.plane.create(
            kindOf(ResourceType::Deployment), "team-a",
            u"{kind: FlinkDeployment, spec: {job: {}}, metadata: {name: pair-blue, ownerReferences: "
            "[{apiVersion: flink.apache.org/v1beta1, kind: FlinkBlueGreenDeployment, name: pair, uid: '%1'}]}}"_s
                .arg((*parent)["metadata"]["uid"].toString())));
        QCOMPARE(cli({"suspend", "pair-blue", "--plan"}).json["plan"]["patch"],
                 "spec:\n  template:\n    spec:\n      job:\n        state: suspended\n");
    }
};

DREY_TEST(OperatorTest)
#include "OperatorTest.moc"
