#include "tests/support/FakeNode.h"

#include "tests/support/Test.h"

#include <QSslKey>
#include <QUrlQuery>
#include <QWebSocket>

namespace drey::test {

Result<> FakeNode::join(ControlPlane& plane)
{
    m_tls.setLocalCertificate(QSslCertificate(contentOf(plane.file("server.pem"))));
    m_tls.setPrivateKey(QSslKey(contentOf(plane.file("server.key")), QSsl::Rsa));
    m_tls.setPeerVerifyMode(QSslSocket::VerifyNone);
    m_channels.setSupportedSubprotocols({u"v4.channel.k8s.io"_s});
    connect(&m_channels, &QWebSocketServer::newConnection, this, [this] {
        QWebSocket* channel = m_channels.nextPendingConnection();
        channel->setParent(this);
        connect(channel, &QWebSocket::disconnected, channel, &QObject::deleteLater);
        channel->requestUrl().path().startsWith("/exec") ? execute(channel) : forward(channel);
    });
    listen(QHostAddress::LocalHost);
    TRY(plane.create(
        {"v1", "nodes"}, {},
        u"{metadata: {name: node}, status: {addresses: [{type: InternalIP, address: 127.0.0.1}], daemonEndpoints: {kubeletEndpoint: {Port: %1}}}}"_s
            .arg(serverPort())));
    return {};
}

void FakeNode::incomingConnection(qintptr descriptor)
{
    auto* socket = new QSslSocket(this);
    socket->setSocketDescriptor(descriptor);
    socket->setSslConfiguration(m_tls);
    socket->startServerEncryption();
    connect(
        socket, &QSslSocket::readyRead, this,
        [this, socket] {
            const QByteArray path = socket->peek(4096).split(' ').value(1);
            asked << path;
            if (!path.startsWith("/containerLogs"))
                return m_channels.handleConnection(socket);
            const bool isPrevious = path.contains("previous=true");
            const bool isFollowed = path.contains("follow=true");
            const QByteArray ended = logOf && !path.contains("timestamps=true")
                                         ? logOf(path.split('/').value(3), isPrevious)
                                         : "2020-01-01T00:00:00.000000000Z java.lang.OutOfMemoryError\n";
            socket->write("HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n" + (isFollowed ? m_log : ended));
            isFollowed ? m_readers.append(socket) : socket->disconnectFromHost();
        },
        Qt::SingleShotConnection);
}

void FakeNode::log(const QString& line)
{
    const QByteArray stamped =
        u"2020-01-01T00:00:01.%1Z %2\n"_s.arg(QString::number(m_log.size()).rightJustified(9, u'0'), line)
            .toUtf8();
    m_log += stamped;
    m_readers.removeAll(nullptr);
    for (QSslSocket* reader : m_readers)
        reader->write(stamped);
}

void FakeNode::dropConnections()
{
    for (QSslSocket* reader : std::exchange(m_readers, {}))
        delete reader;
    for (QWebSocket* channel : findChildren<QWebSocket*>())
        channel->abort();
}

void FakeNode::forward(QWebSocket* channel) const
{
    auto* pod = new QTcpSocket(channel);
    for (const char stream : {'\0', '\1'})
        channel->sendBinaryMessage(stream + QByteArray("\x91\x1f"));
    connect(channel, &QWebSocket::binaryMessageReceived, pod,
            [pod](const QByteArray& message) { pod->write(message.mid(1)); });
    connect(pod, &QTcpSocket::readyRead, channel, [=] { channel->sendBinaryMessage('\0' + pod->readAll()); });
    connect(pod, &QTcpSocket::errorOccurred, channel, [=](QAbstractSocket::SocketError error) {
        if (error == QAbstractSocket::ConnectionRefusedError)
            channel->sendBinaryMessage("\1error forwarding port 8081: connection refused");
        channel->close();
    });
    const quint16 wanted = QUrlQuery(channel->requestUrl()).queryItemValue("port").toUShort();
    pod->setProxy(QNetworkProxy::NoProxy);
    pod->connectToHost(addressOf ? addressOf(channel->requestUrl().path().section('/', 3, 3)) : u"127.0.0.1"_s,
                       forwardTo != 0 ? forwardTo : wanted);
}

void FakeNode::execute(QWebSocket* channel)
{
    QStringList command = QUrlQuery(channel->requestUrl().query(QUrl::FullyEncoded).replace('+', "%20"))
                              .allQueryItemValues("command", QUrl::FullyDecoded);
    QProcess process;
    const QString program = command.takeFirst();
    process.start(program, command);
    process.waitForFinished();
    channel->sendBinaryMessage('\1' + process.readAllStandardOutput());
    channel->sendBinaryMessage('\2' + process.readAllStandardError());
    channel->sendBinaryMessage(process.exitCode() == 0 ? "\3{\"status\": \"Success\"}"
                                                       : "\3{\"status\": \"Failure\"}");
    channel->close();
}

} // namespace drey::test
