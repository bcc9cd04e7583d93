#pragma once

#include "core/base/Async.h"
#include "core/base/Result.h"

#include <QJsonObject>
#include <QSslConfiguration>
#include <QTcpServer>
#include <QUrl>

namespace drey::test {

struct Request {
    QByteArray method;
    QString path;                         ///< With its query, as it was sent.
    QMap<QByteArray, QByteArray> headers; ///< By their names in lower case.
    QByteArray body;

    [[nodiscard]] QJsonObject json() const;
    [[nodiscard]] bool is(const QByteArray& wantedMethod, const QString& part) const
    {
        return method == wantedMethod && path.contains(part);
    }
};

struct Reply {
    static constexpr int dropped = -1; ///< The connection closes with no answer.
    static constexpr int never = -2;

    int status = 200;
    QByteArray body = "{}";
    QByteArray headers = "Content-Type: application/json\r\n";
    qsizetype cutAt = -1; ///< The connection closes after this many bytes of the whole message.

    static Reply of(const QJsonValue& json, int status = 200);
    /// An error in Flink's form.
    static Reply error(int status, const QString& trace);
};

/// HTTP/1.1 on a free loopback port.
class HttpServer : public QTcpServer
{
public:
    HttpServer();
    ~HttpServer() override;

    [[nodiscard]] QString url() const;
    [[nodiscard]] qsizetype count(const QByteArray& method, const QString& part = {}) const;
    [[nodiscard]] qsizetype writes() const { return requests.size() - count("GET"); }
    /// Refuses connections from now on.
    void goDown();

    /// Asked first. With no reply from it, answer() gives one.
    std::function<std::optional<Reply>(const Request&)> before;
    /// May replace the reply of answer().
    std::function<void(const Request&, Reply&)> after;
    std::optional<QSslConfiguration> tls;
    QList<Request> requests;
    Millis latency{};
    int mostAtOnce = 0;

protected:
    virtual Task<Reply> answer(Request request);
    void incomingConnection(qintptr descriptor) override;

private:
    Task<> serve(QPointer<QTcpSocket> socket, Request request);

    int m_serving = 0;
    TaskScope m_tasks;
};

/// Passes requests on to a real server, so that its answers can be lost or changed.
class FaultProxy : public HttpServer
{
public:
    explicit FaultProxy(QUrl target) : m_target(std::move(target)) {}

protected:
    Task<Reply> answer(Request request) override;

private:
    QUrl m_target;
};

} // namespace drey::test
