#pragma once

#include "core/base/Result.h"

#include <QProcessEnvironment>
#include <QUrl>

namespace drey {

/// The proxy that a Go program such as kubectl takes from HTTPS_PROXY, HTTP_PROXY and NO_PROXY; empty for none.
Result<QUrl> goProxyFor(const QUrl& server, const QProcessEnvironment& environment);
/// `what` names the setting for an error.
Result<QUrl> parseGoProxy(const QString& text, const QString& what);

} // namespace drey
