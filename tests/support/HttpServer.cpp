#include "tests/support/HttpServer.h"

#include "core/net/HttpClient.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QNetworkProxy>
#include <QPointer>
#include <QSslSocket>

namespace drey::test {

namespace {

/// Takes one whole request off the front of the buffer.
std::optional<Request> takeRequest(QByteArray& buffer)
{
    const qsizetype headEnd = buffer.indexOf("\r\n\r\n");
    if (headEnd < 0)
        return std::nullopt;
    const QByteArrayList lines = buffer.left(headEnd).split('\n');
    Request request{lines[0].split(' ').value(0), QString::fromUtf8(lines[0].split(' ').value(1)), {}, {}};
    for (const QByteArray& line : lines.mid(1))
        request.headers[line.left(line.indexOf(':')).toLower()] = line.mid(line.indexOf(':') + 1).trimmed();
    const qsizetype length = request.headers.value("content-length").toLongLong();
    if (buffer.size() < headEnd + 4 + length)
        return std::nullopt;
    request.body = buffer.mid(headEnd + 4, length);
    buffer.remove(0, headEnd + 4 + length);
    return request;
}

} // namespace

QJsonObject Request::json() const
{
    return QJsonDocument::fromJson(body).object();
}

Reply Reply::of(const QJsonValue& json, int status)
{
    return {status, (json.isArray() ? QJsonDocument(json.toArray()) : QJsonDocument(json.toObject()))
                        .toJson(QJsonDocument::Compact)};
}

Reply Reply::error(int status, const QString& trace)
{
    return of(QJsonObject{{"errors", QJsonArray{trace}}}, status);
}

HttpServer::HttpServer()
{
    setProxy(QNetworkProxy::NoProxy);
    if (!listen(QHostAddress::LocalHost))
        qFatal("No loopback port is free");
}

HttpServer::~HttpServer()
{
    qDeleteAll(findChildren<QTcpSocket*>(Qt::FindDirectChildrenOnly));
}

QString HttpServer::url() const
{
    return u"%1://127.0.0.1:%2"_s.arg(tls ? u"https"_s : u"http"_s).arg(serverPort());
}

qsizetype HttpServer::count(const QByteArray& method, const QString& part) const
{
    return std::ranges::count_if(requests, [&](const Request& request) { return request.is(method, part); });
}

void HttpServer::goDown()
{
    close();
    qDeleteAll(findChildren<QTcpSocket*>(Qt::FindDirectChildrenOnly));
}

void HttpServer::incomingConnection(qintptr descriptor)
{
    auto* socket = new QSslSocket(this);
    socket->setSocketDescriptor(descriptor);
    if (tls) {
        socket->setSslConfiguration(*tls);
        socket->startServerEncryption();
    }
    connect(socket, &QTcpSocket::disconnected, socket, &QObject::deleteLater);
    connect(socket, &QTcpSocket::readyRead, this, [this, socket, buffer = QByteArray()]() mutable {
        buffer += socket->readAll();
        if (buffer.startsWith('\x16'))
            socket->write("HTTP/1.1 400 Bad Request\r\n\r\n");
        else if (const auto request = takeRequest(buffer))
            m_tasks.spawn(serve(socket, *request));
    });
}

Task<Reply> HttpServer::answer(Request)
{
    co_return Reply::error(404, u"Not found"_s);
}

Task<> HttpServer::serve(QPointer<QTcpSocket> socket, Request request)
{
    requests << request;
    mostAtOnce = std::max(mostAtOnce, ++m_serving);
    AWAIT(delay(latency));
    std::optional<Reply> reply = before ? before(request) : std::nullopt;
    if (!reply) {
        reply = AWAIT(answer(request));
        if (after)
            after(request, *reply);
    }
    --m_serving;
    if (!socket || reply->status == Reply::never)
        co_return;
    const QByteArray message = "HTTP/1.1 " + QByteArray::number(reply->status) +
                               " X\r\nContent-Length: " + QByteArray::number(reply->body.size()) + "\r\n" +
                               reply->headers + "\r\n" +
                               (request.method == "HEAD" ? QByteArray() : reply->body);
    if (reply->status != Reply::dropped)
        socket->write(reply->cutAt < 0 ? message : message.left(reply->cutAt));
    if (reply->status == Reply::dropped || reply->cutAt >= 0)
        socket->disconnectFromHost();
}

Task<Reply> FaultProxy::answer(Request request)
{
    Endpoint endpoint;
    endpoint.base = m_target;
    HttpClient http(endpoint);
    HttpRequest passed;
    passed.method = request.method;
    passed.path = request.path;
    passed.body = {request.headers.value("content-type"), request.body, {}, {}};
    passed.deadline = 2min;
    const auto response = AWAIT(http.send(passed));
    co_return response ? Reply{response->status, response->body} : Reply{Reply::dropped};
}

} // namespace drey::test
