#include "core/base/Format.h"
#include "core/tls/JavaStores.h"
#include "core/tls/OpenSsl.h"

#include <QScopeGuard>
#include <openssl/err.h>
#include <openssl/pkcs12.h>
#include <openssl/provider.h>

#include <array>

namespace drey {

namespace {

using openssl::own;

/// The file names its own work factor.
constexpr long mostIterations = 5'000'000;

void freeBags(STACK_OF(PKCS12_SAFEBAG) * bags)
{
    sk_PKCS12_SAFEBAG_pop_free(bags, PKCS12_SAFEBAG_free);
}

void freeSafes(STACK_OF(PKCS7) * safes)
{
    sk_PKCS7_pop_free(safes, PKCS7_free);
}

/// Java takes a certificate with no key only if it has this attribute of Oracle's.
bool isTrustedByJava(const PKCS12_SAFEBAG* bag)
{
    const auto usage = own<ASN1_OBJECT_free>(OBJ_txt2obj("2.16.840.1.113894.746875.1.1", 1));
    return X509at_get_attr_by_OBJ(PKCS12_SAFEBAG_get0_attrs(bag), usage.get(), -1) >= 0;
}

QString aliasOf(PKCS12_SAFEBAG* bag)
{
    char* name = PKCS12_get_friendlyname(bag);
    const QString alias = singleLine(QString::fromUtf8(name));
    OPENSSL_free(name);
    return alias;
}

/// False for a certificate that cannot be read.
bool addBag(Store& store, PKCS12_SAFEBAG* bag)
{
    if (PKCS12_SAFEBAG_get_nid(bag) == NID_keyBag)
        store.problems << u"The key is not encrypted, so Java will not see it. Export it with a password."_s;
    if (PKCS12_SAFEBAG_get_nid(bag) != NID_certBag || PKCS12_SAFEBAG_get_bag_nid(bag) != NID_x509Certificate)
        return true;
    const auto certificate = own<X509_free>(PKCS12_SAFEBAG_get1_cert(bag));
    if (!certificate)
        return false;
    using enum Store::Role;
    const bool hasKey = PKCS12_SAFEBAG_get0_attr(bag, NID_localKeyID) != nullptr;
    store.entries.push_back({hasKey                 ? Leaf
                             : isTrustedByJava(bag) ? Trusted
                                                    : Ignored,
                             aliasOf(bag), openssl::describe(certificate.get())});
    return true;
}

void settleRoles(Store& store)
{
    using enum Store::Role;
    const auto has = [&](Store::Role role) {
        return std::ranges::count(store.entries, role, &Store::Entry::role) > 0;
    };
    if (has(Leaf)) {
        for (Store::Entry& entry : store.entries)
            entry.role = entry.role == Ignored ? Issuer : entry.role;
    } else if (!has(Trusted)) {
        store.problems << u"Java will see no trusted entry in this store. Import the CAs with keytool."_s;
    } else if (has(Ignored)) {
        store.problems << u"Java will not see the entries marked as ignored. Import them with keytool."_s;
    }
}

} // namespace

Result<Store> parsePkcs12(const QByteArray& bytes, const QString& password)
{
    // RC2, which cert-manager and older keytools write, is in a module of its own.
    [[maybe_unused]] static const OSSL_PROVIDER* const legacy = OSSL_PROVIDER_try_load(nullptr, "legacy", 1);
    const auto clear = qScopeGuard(ERR_clear_error);
    const auto damaged =
        fail(ErrorKind::BadInput, u"is a damaged or half-written PKCS#12 or DER file. Copy it again."_s);
    const unsigned char* next = openssl::bytesOf(bytes);
    const auto file = own<PKCS12_free>(d2i_PKCS12(nullptr, &next, bytes.size()));
    if (!file)
        return damaged;

    const QByteArray secret = password.toUtf8();
    const char* phrase = secret.constData();
    const auto wrongPassword =
        fail(ErrorKind::Secret, password.isEmpty()
                                    ? u"needs its password. Enter it."_s
                                    : u"fails its integrity check: wrong password. Enter the store's own."_s);
    const bool hasMac = PKCS12_mac_present(file.get()) == 1;
    if (hasMac) {
        const ASN1_INTEGER* iterations = nullptr;
        PKCS12_get0_mac(nullptr, nullptr, nullptr, &iterations, file.get());
        if (iterations != nullptr && ASN1_INTEGER_get(iterations) > mostIterations)
            return fail(
                ErrorKind::Unsupported,
                u"asks for more than %1 rounds of hashing. Export it with fewer."_s.arg(mostIterations));
        // No password and an empty one are hashed differently.
        if (secret.isEmpty() && PKCS12_verify_mac(file.get(), nullptr, 0) == 1)
            phrase = nullptr;
        else if (PKCS12_verify_mac(file.get(), phrase, -1) != 1)
            return wrongPassword;
    }
    const auto safes = own<freeSafes>(PKCS12_unpack_authsafes(file.get()));
    if (!safes)
        return damaged;
    Store store{u"PKCS#12"_s};
    for (int index = 0; index < sk_PKCS7_num(safes.get()); ++index) {
        PKCS7* safe = sk_PKCS7_value(safes.get(), index);
        const bool isEncrypted = PKCS7_type_is_encrypted(safe);
        if (safe->d.ptr == nullptr)
            return damaged;
        ERR_clear_error();
        const auto bags =
            own<freeBags>(isEncrypted ? PKCS12_unpack_p7encdata(safe, phrase, phrase != nullptr ? -1 : 0)
                                      : PKCS12_unpack_p7data(safe));
        if (!bags && isEncrypted && hasMac) {
            std::array<char, 100> cipher{};
            OBJ_obj2txt(cipher.data(), cipher.size(), safe->d.encrypted->enc_data->algorithm->algorithm, 0);
            return fail(
                ErrorKind::Unsupported,
                u"has the right password, but its cipher %1 is not supported here. Install OpenSSL's "
                "legacy provider, or export the store with AES."_s.arg(QString::fromLatin1(cipher.data())));
        }
        if (!bags)
            return isEncrypted ? wrongPassword : damaged;
        for (int bag = 0; bag < sk_PKCS12_SAFEBAG_num(bags.get()); ++bag) {
            if (!addBag(store, sk_PKCS12_SAFEBAG_value(bags.get(), bag)))
                return damaged;
        }
    }
    settleRoles(store);
    return store;
}

} // namespace drey
