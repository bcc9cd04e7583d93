#include "core/net/SendOnceBody.h"

#include <QRegularExpression>
#include <QUuid>

#include <algorithm>

namespace drey {

RequestBody RequestBody::multipart(const QByteArray& field, const QString& path, const QString& fileName)
{
    static const QRegularExpression unsafe(u"[^A-Za-z0-9._-]"_s);
    const QByteArray name = QString(fileName).replace(unsafe, u"_"_s).toLatin1();
    const QByteArray boundary = QUuid::createUuid().toByteArray(QUuid::Id128);
    return {"multipart/form-data; boundary=" + boundary,
            "--" + boundary + "\r\nContent-Disposition: form-data; name=\"" + field + "\"; filename=\"" + name +
                "\"\r\nContent-Type: application/octet-stream\r\n\r\n",
            path, "\r\n--" + boundary + "--\r\n"};
}

SendOnceBody::SendOnceBody(RequestBody body) : m_body(std::move(body)), m_file(m_body.file) {}

Result<> SendOnceBody::prepare()
{
    if (!m_body.file.isEmpty() && !m_file.open(QIODevice::ReadOnly))
        return fail(ErrorKind::Io, u"%1 cannot be read: %2."_s.arg(m_body.file, m_file.errorString()));
    m_length = m_body.head.size() + (m_file.isOpen() ? m_file.size() : 0) + m_body.tail.size();
    open(QIODevice::ReadOnly | QIODevice::Unbuffered);
    return {};
}

qint64 SendOnceBody::readData(char* data, qint64 capacity)
{
    const auto copy = [&](const QByteArray& part, qint64 from) {
        const qint64 count = std::min(capacity, part.size() - from);
        std::copy_n(part.constData() + from, count, data);
        return count;
    };
    const qint64 tailStart = m_length - m_body.tail.size();
    qint64 count = 0;
    if (m_given < m_body.head.size())
        count = copy(m_body.head, m_given);
    else if (m_given < tailStart)
        count = m_file.read(data, std::min(capacity, tailStart - m_given));
    else
        count = copy(m_body.tail, m_given - tailStart);
    if (count <= 0)
        return capacity == 0 ? 0 : -1;
    m_given += count;
    return count;
}

} // namespace drey
