#pragma once

#include "core/tls/Certificate.h"

#include <openssl/x509.h>

#include <memory>

/// For the files of this folder only: no OpenSSL type leaves it.
namespace drey::openssl {

template <auto release, typename T>
auto own(T* pointer)
{
    struct Release {
        void operator()(T* owned) const { release(owned); }
    };
    return std::unique_ptr<T, Release>(pointer);
}

inline const unsigned char* bytesOf(const QByteArray& bytes)
{
    return reinterpret_cast<const unsigned char*>(bytes.constData());
}

/// In the form of RFC 2253.
QString textOf(const X509_NAME* name);
Certificate describe(X509* certificate);

} // namespace drey::openssl
