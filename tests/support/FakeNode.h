#pragma once

#include "tests/support/ControlPlane.h"

#include <QPointer>
#include <QSslSocket>
#include <QTcpServer>
#include <QWebSocketServer>

namespace drey::test {

/// Stands in for the endpoint that a node offers the API server: port-forwards, logs and exec. It runs no
/// container: a forward leads to a loopback port, and a command runs on this computer.
class FakeNode : public QTcpServer
{
public:
    /// Registers the node `node`.
    Result<> join(ControlPlane& plane);
    /// Adds a line to every pod's log.
    void log(const QString& line);
    void dropConnections();

    quint16 forwardTo = 0; ///< With zero, to the port that is asked for.
    /// By a pod's name. With none, every pod is at 127.0.0.1, and has the same log.
    std::function<QString(const QString&)> addressOf;
    /// For a log that is not followed: by the pod, and whether the previous container is meant.
    std::function<QByteArray(const QString&, bool)> logOf;
    /// The paths that were asked for.
    QStringList asked;

protected:
    void incomingConnection(qintptr descriptor) override;

private:
    void forward(QWebSocket* channel) const;
    static void execute(QWebSocket* channel);

    QSslConfiguration m_tls = QSslConfiguration::defaultConfiguration();
    QWebSocketServer m_channels{u"node"_s, QWebSocketServer::NonSecureMode};
    QByteArray m_log;
    QList<QPointer<QSslSocket>> m_readers;
};

} // namespace drey::test
