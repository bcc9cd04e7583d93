#include "tests/support/ReloadingFlink.h"

#include "tests/support/Pki.h"
#include "tests/support/Programs.h"

#include <QJsonArray>
#include <QTcpSocket>
#include <openssl/pkcs12.h>
#include <openssl/ssl.h>

namespace drey::test {

namespace {

struct Parsed {
    explicit Parsed(const QByteArray& bytes)
    {
        const auto* next = reinterpret_cast<const unsigned char*>(bytes.constData());
        PKCS12* file = d2i_PKCS12(nullptr, &next, bytes.size());
        if (PKCS12_parse(file, Pki::password.data(), &key, &leaf, &others) != 1)
            qFatal("A store is not whole.");
        PKCS12_free(file);
    }
    Parsed(const Parsed&) = delete;
    ~Parsed()
    {
        EVP_PKEY_free(key);
        X509_free(leaf);
        sk_X509_pop_free(others, X509_free);
    }

    EVP_PKEY* key = nullptr;
    X509* leaf = nullptr;
    STACK_OF(X509) * others = nullptr;
};

QString textOf(const X509_NAME* name)
{
    char text[200];
    return QString(X509_NAME_oneline(name, text, sizeof text)).mid(4);
}

} // namespace

ReloadingFlink::ReloadingFlink(std::function<QByteArray(const QString&)> read) : m_read(std::move(read))
{
    for (QTcpServer* port : {&m_rpc, &m_blob}) {
        port->listen(QHostAddress::LocalHost, freePort().toUShort());
        connect(port, &QTcpServer::newConnection, this, [this, port] { greet(port); });
    }
    settings.insert({{"jobmanager.rpc.address", "127.0.0.1"},
                     {"jobmanager.rpc.port", QString::number(m_rpc.serverPort())},
                     {"blob.server.port", QString::number(m_blob.serverPort())},
                     {"security.ssl.internal.enabled", "true"},
                     {"security.ssl.internal.keystore", "/tls/keystore"},
                     {"security.ssl.internal.truststore", "/tls/truststore"}});
    after = [](const Request& request, Reply& reply) {
        if (request.path == "/taskmanagers")
            reply = Reply::of(QJsonObject{{"taskmanagers", QJsonArray()}});
    };
    m_watch.callOnTimeout([this] {
        if (!reloads || m_read("keystore") + m_read("truststore") == m_loaded)
            return;
        load();
        m_blob.close();
        QTimer::singleShot(150ms, this, [this] {
            rebinds += int{m_blob.listen(QHostAddress::LocalHost, settings["blob.server.port"].toUShort())};
        });
    });
    m_watch.start(20ms);
    load();
}

void ReloadingFlink::load()
{
    const QByteArray keyBytes = m_read("keystore");
    const QByteArray trustBytes = m_read("truststore");
    m_loaded = keyBytes + trustBytes;
    const Parsed keys(keyBytes);
    const Parsed trust(trustBytes);
    m_context.reset(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
    SSL_CTX_use_cert_and_key(m_context.get(), keys.leaf, keys.key, keys.others, 1);
    SSL_CTX_set_verify(m_context.get(), SSL_VERIFY_PEER, nullptr);
    QStringList trusted;
    for (int index = 0; index < sk_X509_num(trust.others); ++index) {
        SSL_CTX_add_client_CA(m_context.get(), sk_X509_value(trust.others, index));
        trusted << textOf(X509_get_subject_name(sk_X509_value(trust.others, index)));
    }
    trusted.sort();
    m_state = textOf(X509_get_subject_name(keys.leaf)) + " trusting " + trusted.join(' ');
}

void ReloadingFlink::greet(QTcpServer* port)
{
    QTcpSocket* socket = port->nextPendingConnection();
    const std::shared_ptr<SSL> session(SSL_new(m_context.get()), SSL_free);
    SSL_set_bio(session.get(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    connect(socket, &QTcpSocket::disconnected, socket, &QObject::deleteLater);
    connect(socket, &QTcpSocket::readyRead, socket, [socket, session] {
        const QByteArray received = socket->readAll();
        BIO_write(SSL_get_rbio(session.get()), received.constData(), static_cast<int>(received.size()));
        SSL_accept(session.get());
        QByteArray reply(BIO_pending(SSL_get_wbio(session.get())), '\0');
        BIO_read(SSL_get_wbio(session.get()), reply.data(), static_cast<int>(reply.size()));
        socket->write(reply);
    });
}

} // namespace drey::test
