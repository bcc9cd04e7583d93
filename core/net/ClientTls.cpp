#include "core/net/ClientTls.h"

#include "core/base/Files.h"

#include <QBuffer>
#include <QCoreApplication>
#include <QSslKey>
#include <openssl/err.h>
#include <openssl/x509.h>

namespace drey {

namespace {

constexpr qint64 largestTlsFile = 4 << 20;

/// OpenSSL's clean-up at exit would race with Qt's threads, which let go of its state after they count as
/// ended.
void keepOpenSslUntilExit()
{
    OPENSSL_init_crypto(OPENSSL_INIT_NO_ATEXIT, nullptr);
}
Q_COREAPP_STARTUP_FUNCTION(keepOpenSslUntilExit)

/// The file's bytes, with PEM brought to the one form that Qt reads: no byte order mark, no stray blanks.
QByteArray tidied(const QByteArray& bytes)
{
    const QString text = decodeText(bytes, {}).value_or(QString::fromLatin1(bytes));
    if (!text.contains("-----BEGIN"_L1))
        return bytes;
    QByteArray pem;
    for (const QString& line : text.split(u'\n'))
        pem += line.trimmed().toUtf8() + '\n';
    return pem;
}

QList<QSslCertificate> certificatesIn(const QByteArray& bytes)
{
    const auto read = QSslCertificate::fromData(bytes, bytes.contains("-----BEGIN") ? QSsl::Pem : QSsl::Der);
    // A half-written bundle must not pass for a shorter one.
    return read.size() < bytes.count("-----BEGIN CERTIFICATE") ? QList<QSslCertificate>() : read;
}

Result<QSslKey> keyIn(const QByteArray& bytes, const QString& path, const QString& passphrase)
{
    if (!bytes.contains("PRIVATE KEY-----"))
        return fail(ErrorKind::BadInput,
                    u"%1 holds no private key in PEM form. Choose the key file."_s.arg(path));
    for (const QSsl::KeyAlgorithm algorithm : {QSsl::Rsa, QSsl::Ec}) {
        // OpenSSL asks on the terminal when it is given no passphrase at all.
        const QSslKey key(bytes, algorithm, QSsl::Pem, QSsl::PrivateKey,
                          passphrase.isEmpty() ? " "_ba : passphrase.toUtf8());
        if (!key.isNull())
            return key;
    }
    if (bytes.contains("ENCRYPTED"))
        return fail(
            ErrorKind::BadInput,
            u"The key in %1 is encrypted, and the passphrase is missing or wrong. Enter it in the profile."_s
                .arg(path));
    return fail(ErrorKind::BadInput,
                u"The key in %1 is damaged, or is neither an RSA nor an EC key."_s.arg(path));
}

Result<> addIdentity(QSslConfiguration& tls, const TlsContent& content, const TlsFiles& files,
                     const QString& passphrase)
{
    QByteArray bytes = tidied(content.certificate);
    QList<QSslCertificate> chain = certificatesIn(bytes);
    QSslKey key;
    if (chain.isEmpty()) {
        QBuffer buffer(&bytes);
        buffer.open(QIODevice::ReadOnly);
        QSslCertificate leaf;
        if (!bytes.startsWith('\x30') ||
            !QSslCertificate::importPkcs12(&buffer, &key, &leaf, &chain, passphrase.toUtf8()))
            return fail(ErrorKind::BadInput,
                        u"%1 holds no PEM certificate, and does not open as PKCS#12 with this "
                        "passphrase. Check the file and the passphrase."_s.arg(files.certificate));
        chain.prepend(leaf);
    } else {
        const QString& path = files.key.isEmpty() ? files.certificate : files.key;
        const auto read = keyIn(files.key.isEmpty() ? bytes : tidied(content.key), path, passphrase);
        TRY(read);
        key = *read;
        if (!isKeyOf(chain.front().toDer(), key.toDer()))
            return fail(
                ErrorKind::BadInput,
                u"The key in %1 does not belong to the first certificate in %2. Choose a matching pair."_s.arg(
                    path, files.certificate));
    }
    tls.setLocalCertificateChain(chain);
    tls.setPrivateKey(key);
    return {};
}

} // namespace

bool isKeyOf(const QByteArray& certificate, const QByteArray& key)
{
    const auto* leafBytes = reinterpret_cast<const unsigned char*>(certificate.constData());
    const auto* keyBytes = reinterpret_cast<const unsigned char*>(key.constData());
    const std::unique_ptr<X509, decltype(&X509_free)> leaf(d2i_X509(nullptr, &leafBytes, certificate.size()),
                                                           X509_free);
    const std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)> secret(
        d2i_AutoPrivateKey(nullptr, &keyBytes, key.size()), EVP_PKEY_free);
    // Two writers can leave a key whose public half is one's, and whose private half is the other's.
    const std::unique_ptr<EVP_PKEY_CTX, decltype(&EVP_PKEY_CTX_free)> check(
        secret ? EVP_PKEY_CTX_new(secret.get(), nullptr) : nullptr, EVP_PKEY_CTX_free);
    const bool matches = leaf && check && X509_check_private_key(leaf.get(), secret.get()) == 1 &&
                         EVP_PKEY_pairwise_check(check.get()) == 1;
    ERR_clear_error();
    return matches;
}

Result<TlsContent> readTlsFiles(const TlsFiles& files)
{
    TlsContent content;
    for (const auto& [path, bytes] :
         {std::pair(files.ca, &content.ca), std::pair(files.certificate, &content.certificate),
          std::pair(files.key, &content.key)}) {
        const auto read = path.isEmpty() ? QByteArray() : readFile(path, largestTlsFile);
        TRY(read);
        *bytes = *read;
    }
    return content;
}

Result<QSslConfiguration> loadClientTls(const TlsFiles& files, const QString& keyPassphrase)
{
    return readTlsFiles(files).and_then(
        [&](const TlsContent& content) { return clientTlsOf(content, files, keyPassphrase); });
}

Result<QSslConfiguration> clientTlsOf(const TlsContent& content, const TlsFiles& files,
                                      const QString& keyPassphrase)
{
    QSslConfiguration tls = QSslConfiguration::defaultConfiguration();
    if (!files.ca.isEmpty()) {
        const QList<QSslCertificate> authorities = certificatesIn(tidied(content.ca));
        if (authorities.isEmpty())
            return fail(
                ErrorKind::BadInput,
                u"%1 holds no certificate, or a damaged one. Choose a CA file in PEM or DER form."_s.arg(
                    files.ca));
        tls.setCaCertificates(authorities);
    }
    if (!files.certificate.isEmpty()) {
        TRY(addIdentity(tls, content, files, keyPassphrase));
    }
    return tls;
}

Result<QSslConfiguration> clientTlsFrom(const QByteArray& authorities, const QByteArray& certificate,
                                        const QByteArray& key)
{
    QSslConfiguration tls = QSslConfiguration::defaultConfiguration();
    if (!authorities.isEmpty())
        tls.setCaCertificates(certificatesIn(tidied(authorities)));
    tls.setLocalCertificateChain(certificatesIn(tidied(certificate)));
    if ((!authorities.isEmpty() && tls.caCertificates().isEmpty()) ||
        certificate.isEmpty() != tls.localCertificateChain().isEmpty())
        return fail(ErrorKind::BadInput,
                    u"The certificate authority or the client certificate holds no certificate in PEM form."_s);
    if (!certificate.isEmpty()) {
        const auto read = keyIn(tidied(key), u"the client key"_s, {});
        TRY(read);
        tls.setPrivateKey(*read);
    }
    return tls;
}

} // namespace drey
