#pragma once

#include "core/tls/Store.h"

/// The two formats that Flink reads. An error's message continues a sentence that starts with the file's name.
namespace drey {

Result<Store> parseJks(const QByteArray& bytes, const QString& password);
Result<Store> parsePkcs12(const QByteArray& bytes, const QString& password);

} // namespace drey
