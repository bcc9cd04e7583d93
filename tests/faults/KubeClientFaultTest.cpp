#include "core/kube/ExecCredential.h"
#include "core/kube/Informer.h"
#include "tests/support/HttpServer.h"
#include "tests/support/Sandbox.h"
#include "tests/support/Test.h"

class KubeClientFaultTest : public QObject
{
    Q_OBJECT

private slots:
    void filesMergeAndEachResolvesItsOwnPaths()
    {
        const QTemporaryDir folder;
        const QByteArray cluster = "{server: 'https://h/k8s/clusters/c-1', certificate-authority: pki/ca.pem}";
        const QByteArray first = "current-context: a\nclusters: [{name: a, cluster: " + cluster +
                                 "}, {name: bad, cluster: {server: h, certificate-authority-data: '#!'}}]\n"
                                 "contexts: [{name: a, context: {cluster: a}}, {name: lost, context: {cluster: "
                                 "x}}, {name: bad, context: {cluster: bad}}]\n";
        const QString paths = put(folder.filePath("one/config"), first) + "::" + folder.filePath("absent") +
                              ':' +
                              put(folder.filePath("two/config"),
                                  "current-context: b\nclusters: [{name: b, cluster: " + cluster +
                                      "}, {name: a, cluster: {server: other}}]\n"
                                      "contexts: [{name: b, context: {cluster: b, namespace: n1}}]");
        QStringList lines;
        const auto contexts = readKubeConfig(paths);
        VERIFY_OK(contexts);
        for (const KubeContext& each : *contexts)
            lines << each.name + (each.isCurrent ? "* " : " ") +
                         (each.access ? each.access->server.path() +
                                            each.access->authority.file.mid(folder.path().size())
                                      : each.access.error().message);
        QCOMPARE(lines,
                 (QStringList{"a* /k8s/clusters/c-1/one/pki/ca.pem", "b /k8s/clusters/c-1/two/pki/ca.pem",
                              "bad certificate-authority-data is not valid base64. Copy it again.",
                              "lost The cluster \"x\" is in no kubeconfig file."}));
        QCOMPARE(contentOf(folder.filePath("one/config")), first);
    }

    void aPluginsFailureIsExplained()
    {
        const auto run = [](const QString& command, const QString& script) {
            return errorOf(wait(runExecPlugin(
                {"client.authentication.k8s.io/v1", command, {"-c", script}, {}, "Install it.", {}}, 500ms,
                [](const QString&) {})));
        };
        VERIFY_HAS(run("no-such-plugin", {}),
                   "no-such-plugin was not found in " + qEnvironmentVariable("PATH"));
        VERIFY_HAS(run("no-such-plugin", {}), "Install it.");
        VERIFY_HAS(run("sh", "echo Sign in first >&2; exit 1"), "ended with code 1. Sign in first");
        VERIFY_HAS(run("sh", "echo Enter the code AB12 >&2; exec sleep 30"),
                   "did not end within 500 ms. Enter the code AB12");
        VERIFY_HAS(run("sh", R"(echo '{"apiVersion": "other", "status": {"token": "t"}}')"),
                   "printed no ExecCredential");
    }

    void aWatchGoesOnFromItsBookmarkAndListsAgainAfter410()
    {
        const QTemporaryDir folder;
        HttpServer server;
        const auto object = [](const QByteArray& uid, const QByteArray& version) {
            return "{\"metadata\": {\"uid\": \"" + uid + R"(", "resourceVersion": ")" + version + "\"}}";
        };
        server.before = [&](const Request& request) -> Reply {
            if (!request.path.startsWith("/prefix/api/v1/pods?"))
                return {404};
            if (request.path.contains("resourceVersion=1&"))
                return {200, "{\"type\": \"ADDED\", \"object\": " + object("c", "2") + "}\n" +
                                 "{\"type\": \"BOOKMARK\", \"object\": " + object("", "9") + "}\n"};
            if (request.path.contains("resourceVersion=9&"))
                return {200, R"({"type": "ERROR", "object": {"code": 410}})"};
            if (request.path.contains("watch=1"))
                return {Reply::never};
            if (server.count("GET", "resourceVersion=9") > 0)
                return {200, "{\"metadata\": {\"resourceVersion\": \"20\"}, \"items\": [" + object("d", "20") +
                                 "]}"};
            const bool isLast = request.path.contains("continue=a%2Bb");
            return {200, "{\"metadata\": {\"resourceVersion\": \"1\", \"continue\": \"" +
                             QByteArray(isLast ? "" : "a+b") + "\"}, \"items\": [" +
                             object(isLast ? "b" : "a", "1") + "]}"};
        };
        const QString config =
            put(folder.filePath("config"), "{clusters: [{name: c, cluster: {server: '" + server.url().toUtf8() +
                                               "/prefix'}}], contexts: [{name: c, context: {cluster: c}}]}");
        QStringList seen;
        std::optional<Informer> informer;
        informer.emplace(std::make_shared<KubeClient>(config, "c", quickPace()), podKind.path(), QString(),
                         [&] {
                             QStringList uids = informer->objects().keys();
                             uids.sort();
                             seen << uids.join("");
                         });
        informer->follow();
        QTRY_COMPARE(seen, (QStringList{"ab", "abc", "d"}));
    }
};

DREY_TEST(KubeClientFaultTest)
#include "KubeClientFaultTest.moc"
