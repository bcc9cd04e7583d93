#include "core/tls/Store.h"
#include "tests/support/Pki.h"
#include "tests/support/Sandbox.h"
#include "tests/support/Test.h"

#include <QRandomGenerator>

/// Reading what openssl and keytool write.
class StoreTest : public QObject
{
    Q_OBJECT

    Pki m_pki;

    QString read(const QString& name, const QString& password = Pki::password)
    {
        const auto store = readStore(m_pki.file(name), password);
        if (!store)
            return store.error().message;
        QStringList parts{store->format};
        for (const Store::Entry& entry : store->entries)
            parts << nameOf(entry.role) + ' ' + entry.certificate.subject;
        return (parts + store->problems).join(", ");
    }

private slots:
    void initTestCase()
    {
        m_pki.makeAuthority("ca");
        m_pki.makeLeaf("leaf", "ca");
        m_pki.trust("trust.jks", "ca");
        m_pki.trust("trust.p12", "ca");
        m_pki.run(
            u"keytool -importkeystore -srckeystore leaf.p12 -srcstorepass %1 -destkeystore leaf.jks "
            "-deststoretype JKS -deststorepass %1 && cat leaf.pem leaf.key ca.pem > chain && "
            "openssl x509 -in leaf.pem -outform DER -out leaf.der && "
            "openssl pkcs12 -export -legacy -inkey leaf.key -in leaf.pem -passout pass:%1 -out legacy.jks && "
            "openssl pkcs12 -export -inkey leaf.key -in leaf.pem -passout pass: -out open.p12 && "
            "openssl pkcs12 -export -nokeys -in ca.pem -passout pass:%1 -out nokeys.p12"_s.arg(Pki::password));
    }

    void formatsAreToldApartByContent()
    {
        QCOMPARE(read("chain"), "PEM, leaf CN=leaf, issuer CN=ca");
        QCOMPARE(read("leaf.der"), "DER, leaf CN=leaf");
        QCOMPARE(read("leaf.p12"), "PKCS#12, leaf CN=leaf, issuer CN=ca");
        QCOMPARE(read("leaf.jks"), "JKS, leaf CN=leaf, issuer CN=ca");
        QCOMPARE(read("trust.p12"), "PKCS#12, trusted CN=ca");
        QCOMPARE(read("trust.jks", {}), "JKS, trusted CN=ca");
        QCOMPARE(read("legacy.jks"), "PKCS#12, leaf CN=leaf");
        QCOMPARE(read("open.p12", {}), "PKCS#12, leaf CN=leaf");
        VERIFY_HAS(read("nokeys.p12"), "ignored CN=ca, Java will see no trusted entry");
        put(m_pki.file("saved"),
            "\xEF\xBB\xBF# note\r\n" + contentOf(m_pki.file("chain")).replace("\n", " \r\n"));
        QCOMPARE(read("saved"), read("chain"));
        put(m_pki.file("joined"),
            contentOf(m_pki.file("leaf.pem")).trimmed() + contentOf(m_pki.file("ca.pem")));
        QCOMPARE(read("joined"), read("chain"));
    }

    void theCommandShowsWhatOpenSslShows()
    {
        Sandbox sandbox;
        VERIFY_HAS(sandbox.cli({"tls", "inspect", m_pki.file("leaf.p12")}).output, "DREY_STORE_PASSWORD");
        sandbox.environment.insert("DREY_STORE_PASSWORD", Pki::password);
        const Exited shown = sandbox.cli({"tls", "inspect", m_pki.file("leaf.jks")});
        const QJsonValue leaf = shown.json["entries"][0];
        QCOMPARE(shown.exit, 0);
        QCOMPARE(leaf["sha256"], m_pki.sha256("leaf"));
        QCOMPARE(leaf["keyType"], "RSA 2048");
        QCOMPARE(leaf["names"].toVariant().toStringList().join(' '), "localhost secure-rest.team-a 127.0.0.1");
        QCOMPARE(leaf["usages"].toVariant().toStringList().join(' '), "serverAuth clientAuth");
        QCOMPARE(leaf["notAfter"].toString().left(19).replace('T', ' '),
                 m_pki.run("openssl x509 -in leaf.pem -noout -enddate -dateopt iso_8601").mid(9, 19));
        QCOMPARE(sandbox.cli({"tls", "inspect", m_pki.file("nokeys.p12")}).exit, 1);
    }

    void passwordCipherAndDamageAreThreeMessages()
    {
        for (const char* name : {"leaf.p12", "leaf.jks", "legacy.jks"}) {
            VERIFY_HAS(read(name, "other"), "wrong password");
            put(m_pki.file("cut"), contentOf(m_pki.file(name)).chopped(30));
            VERIFY_HAS(read("cut"), "damaged or half-written");
        }
        Sandbox sandbox;
        sandbox.environment.insert("DREY_STORE_PASSWORD", Pki::password);
        sandbox.environment.insert("OPENSSL_MODULES", sandbox.path("none"));
        VERIFY_HAS(sandbox.cli({"tls", "inspect", m_pki.file("legacy.jks")}).output,
                   "has the right password, but its cipher pbeWithSHA1And40BitRC2-CBC is not supported");
    }

    void noChangedJksPassesItsCheck()
    {
        const QByteArray whole = contentOf(m_pki.file("leaf.jks"));
        QRandomGenerator random(5);
        for (int round = 0; round < 1500; ++round) {
            QByteArray bytes = whole;
            // Half of the changes go to the header, where the counts and lengths are.
            const qsizetype at = random.bounded(round % 2 == 0 ? qsizetype{40} : whole.size());
            if (round % 3 == 0)
                bytes.truncate(at);
            else
                bytes[at] = static_cast<char>(bytes[at] ^ random.bounded(1, 256));
            QVERIFY2(!parseStore(bytes, "fuzzed", Pki::password), qPrintable(QString::number(round)));
        }
    }
};

DREY_TEST(StoreTest)
#include "StoreTest.moc"
