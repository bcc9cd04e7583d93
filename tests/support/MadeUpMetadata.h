#pragma once

#include <QDataStream>
#include <QIODevice>
#include <QMap>

namespace drey::test {

/// A `_metadata` of format version 3: one operator, with a subtask for each of these state files.
inline QByteArray madeUpMetadata(qint64 id, const QMap<QString, qint64>& files = {})
{
    QByteArray bytes;
    QDataStream out(&bytes, QIODevice::WriteOnly);
    out << 0x4960672d << 3 << id << 0 << 1 << qint64{1} << qint64{2} << 4 << 128 << qint8{0}
        << static_cast<qint32>(files.size());
    for (const auto& [path, size] : files.asKeyValueRange()) {
        out << 0 << 0 << 0 << qint8{3} << 0 << 1 << qint64{0} << qint8{2} << size
            << static_cast<quint16>(path.size());
        out.writeRawData(path.toLatin1().constData(), static_cast<int>(path.size()));
        out << qint8{0} << 0 << 0;
    }
    return bytes;
}

} // namespace drey::test
