#pragma once

#include "core/base/Result.h"

#include <QFile>

namespace drey {

/// Bytes, then a file, then bytes. Each part may be empty.
struct RequestBody {
    QByteArray contentType;
    QByteArray head;
    QString file;
    QByteArray tail;

    /// A form with one file field.
    static RequestBody multipart(const QByteArray& field, const QString& path, const QString& fileName);
};

/// A request body that cannot be rewound. Qt silently repeats a request whose connection closes before the
/// reply, which would start a job twice; with this body it fails instead.
class SendOnceBody : public QIODevice
{
public:
    explicit SendOnceBody(RequestBody body);

    Result<> prepare();
    [[nodiscard]] qint64 length() const { return m_length; }

    bool isSequential() const override { return true; }
    bool reset() override { return m_given == 0; }
    qint64 bytesAvailable() const override { return m_length - m_given; }

protected:
    qint64 readData(char* data, qint64 capacity) override;
    qint64 writeData(const char*, qint64) override { return -1; }

private:
    RequestBody m_body;
    QFile m_file;
    qint64 m_length = 0;
    qint64 m_given = 0;
};

} // namespace drey
