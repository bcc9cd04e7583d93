#pragma once

#include "core/base/Result.h"

#include <QSslConfiguration>

namespace drey {

/// Paths on this computer. Each may be empty.
struct TlsFiles {
    QString ca;          ///< PEM or DER. It replaces the system's authorities.
    QString certificate; ///< PEM, or a PKCS#12 file that holds the key too.
    QString key;         ///< PEM. Empty when `certificate` holds it.

    bool operator==(const TlsFiles&) const = default;
};

/// Blocks: call it through offload().
Result<QSslConfiguration> loadClientTls(const TlsFiles& files, const QString& keyPassphrase);

/// The same from PEM text. Each part may be empty.
Result<QSslConfiguration> clientTlsFrom(const QByteArray& authorities, const QByteArray& certificate,
                                        const QByteArray& key);

} // namespace drey
