#pragma once

#include <QByteArrayView>
#include <QString>
#include <QtEndian>

namespace drey {

/// Reads what Java's DataOutput wrote. After the first fault every read gives zero, so a reader need only check
/// in its loops and at its end.
class JavaInput
{
public:
    enum class Fault { None, CutOff, Malformed };

    explicit JavaInput(QByteArrayView bytes) : m_bytes(bytes) {}

    [[nodiscard]] Fault fault() const { return m_fault; }
    [[nodiscard]] bool isGood() const { return m_fault == Fault::None; }
    [[nodiscard]] qsizetype position() const { return m_position; }
    void reject() { m_fault = isGood() ? Fault::Malformed : m_fault; }

    QByteArrayView bytes(qint64 count);
    template <typename Integer>
    Integer read()
    {
        const QByteArrayView raw = bytes(sizeof(Integer));
        return raw.isEmpty() ? 0 : qFromBigEndian<Integer>(raw.data());
    }
    /// A number of items that follow. Each takes a byte at least, so the count is bounded by the input.
    qint32 count();
    QString text();

    /// Passes over one object of Java's own serialization, and gives the names of its classes.
    QStringList serializedObject();

private:
    QByteArrayView m_bytes;
    qsizetype m_position = 0;
    Fault m_fault = Fault::None;
};

} // namespace drey
