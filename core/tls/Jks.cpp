#include "core/base/Format.h"
#include "core/tls/JavaStores.h"

#include <QCryptographicHash>

namespace drey {

namespace {

constexpr qsizetype digestSize = 20;

/// Reads big-endian fields. Past the end it gives nothing, and remembers that.
class Fields
{
public:
    explicit Fields(QByteArrayView bytes) : m_rest(bytes) {}

    QByteArray take(qsizetype size)
    {
        m_isIntact = m_isIntact && size <= m_rest.size();
        if (!m_isIntact)
            return {};
        return std::exchange(m_rest, m_rest.sliced(size)).first(size).toByteArray();
    }
    qsizetype number(qsizetype size)
    {
        qsizetype value = 0;
        for (const char byte : take(size))
            value = value << 8 | static_cast<unsigned char>(byte);
        return value;
    }
    QString text() { return QString::fromUtf8(take(number(2))); }
    QByteArray blob() { return take(number(4)); }

    [[nodiscard]] bool isIntact() const { return m_isIntact; }
    [[nodiscard]] qsizetype left() const { return m_rest.size(); }

private:
    QByteArrayView m_rest;
    bool m_isIntact = true;
};

QByteArray digestOf(const QByteArray& content, const QString& password)
{
    QByteArray key;
    for (const QChar unit : password)
        key.append(static_cast<char>(unit.row())).append(static_cast<char>(unit.cell()));
    return QCryptographicHash::hash(key + "Mighty Aphrodite" + content, QCryptographicHash::Sha1);
}

} // namespace

Result<Store> parseJks(const QByteArray& bytes, const QString& password)
{
    const auto damaged = fail(ErrorKind::BadInput, u"is a damaged or half-written JKS store. Copy it again."_s);
    Fields fields(bytes);
    fields.take(4);
    if (const qsizetype version = fields.number(4); version != 2)
        return version == 1 ? fail(ErrorKind::Unsupported, u"is of JKS version 1. Convert it with keytool."_s)
                            : damaged;
    Store store{u"JKS"_s};
    for (qsizetype entries = fields.number(4); entries > 0; --entries) {
        const qsizetype tag = fields.number(4);
        const QString alias = singleLine(fields.text());
        fields.take(8);
        const bool isKey = tag == 1;
        if (isKey)
            fields.blob();
        const qsizetype length = isKey ? fields.number(4) : 1;
        if (!fields.isIntact() || (!isKey && tag != 2))
            return damaged;
        for (qsizetype index = 0; index < length; ++index) {
            fields.text();
            const auto certificate = Certificate::fromDer(fields.blob());
            if (!certificate)
                return damaged;
            using enum Store::Role;
            store.entries.push_back({!isKey ? Trusted : index == 0 ? Leaf : Issuer, alias, *certificate});
        }
    }
    if (!fields.isIntact() || fields.left() != digestSize)
        return damaged;
    store.isChecked = !password.isEmpty();
    if (store.isChecked && digestOf(bytes.chopped(digestSize), password) != bytes.right(digestSize))
        return fail(ErrorKind::Secret, u"fails its integrity check: wrong password. Enter the store's own."_s);
    if (store.entries.empty())
        store.problems << u"The store is empty. Add a key or a CA with keytool."_s;
    return store;
}

} // namespace drey
