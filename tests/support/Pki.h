#pragma once

#include "core/base/Result.h"

#include <QTemporaryDir>

namespace drey::test {

/// Certificates and stores made by `openssl` and `keytool`, so that Drey is checked against their work.
class Pki
{
public:
    static constexpr QLatin1StringView password{"marker-pass"};

    [[nodiscard]] QString file(const QString& name) const { return m_folder.filePath(name); }
    /// Runs a command line in the folder, and gives its output. A failure ends the test program.
    QString run(const QString& line) const;

    /// NAME.pem and NAME.key.
    void makeAuthority(const QString& name) const;
    /// The same, and the key store NAME.p12.
    void makeLeaf(const QString& name, const QString& authority, int days = 90,
                  const QString& usages = u"serverAuth,clientAuth"_s, const QString& key = u"rsa:2048"_s) const;
    /// Adds the authority to a trust store, whose format follows from its extension.
    void trust(const QString& store, const QString& authority) const;
    /// The leaves "first" and "second" of the authority "a", which trust.p12 holds, and "foreign" of "b".
    void makeRotationSet() const;
    /// Of NAME.pem.
    [[nodiscard]] QString sha256(const QString& name) const;

private:
    QTemporaryDir m_folder;
};

} // namespace drey::test
