#include "tests/support/Pki.h"

#include <QProcess>

namespace drey::test {

QString Pki::run(const QString& line) const
{
    QProcess process;
    process.setWorkingDirectory(m_folder.path());
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.setStandardInputFile(QProcess::nullDevice());
    process.start(u"sh"_s, {u"-c"_s, line});
    const bool ended = process.waitForFinished(120'000);
    const QString output = QString::fromUtf8(process.readAll());
    if (!ended || process.exitCode() != 0)
        qFatal("%s: %s", qPrintable(line), qPrintable(output));
    return output;
}

void Pki::makeAuthority(const QString& name) const
{
    run(u"openssl req -x509 -newkey rsa:2048 -nodes -days 365 -subj /CN=%1 -keyout %1.key -out %1.pem"_s.arg(
        name));
}

void Pki::makeLeaf(const QString& name, const QString& authority, int days, const QString& usages,
                   const QString& key) const
{
    run(u"openssl req -new -newkey %5 -nodes -subj /CN=%1 -keyout %1.key -addext extendedKeyUsage=%4 "
        "-addext subjectAltName=DNS:localhost,DNS:secure-rest.team-a,IP:127.0.0.1 -out %1.csr && "
        "openssl x509 -req -in %1.csr -CA %2.pem -CAkey %2.key -days %3 -copy_extensions copy -out %1.pem && "
        "openssl pkcs12 -export -name flink -inkey %1.key -in %1.pem -certfile %2.pem -passout pass:%6 "
        "-out %1.p12"_s.arg(name, authority, QString::number(days), usages, key, password));
}

void Pki::trust(const QString& store, const QString& authority) const
{
    run(u"keytool -importcert -noprompt -alias %2 -file %2.pem -keystore %1 -storetype %3 -storepass %4"_s.arg(
        store, authority, store.endsWith(".jks"_L1) ? u"JKS"_s : u"PKCS12"_s, password));
}

void Pki::makeRotationSet() const
{
    makeAuthority(u"a"_s);
    makeAuthority(u"b"_s);
    makeLeaf(u"first"_s, u"a"_s);
    makeLeaf(u"second"_s, u"a"_s);
    makeLeaf(u"foreign"_s, u"b"_s);
    trust(u"trust.p12"_s, u"a"_s);
}

QString Pki::sha256(const QString& name) const
{
    return run(u"openssl x509 -in %1.pem -noout -fingerprint -sha256"_s.arg(name)).section(u'=', 1).trimmed();
}

} // namespace drey::test
