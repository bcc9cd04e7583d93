#pragma once

#include "core/net/ClientTls.h"
#include "core/storage/StorageSettings.h"

#include <QMap>
#include <QUrl>

#include <vector>

namespace drey {

enum class Authentication { None, Basic, Bearer };

struct ProfileHeader {
    QString name;
    QString value; ///< Empty when the header is secret.
    bool secret = false;

    bool operator==(const ProfileHeader&) const = default;
};

/// A cluster and how to reach it. It holds no secret.
struct Profile {
    enum class Origin {
        Saved,
        Local,     ///< The cluster that Drey runs itself.
        Temporary, ///< Given by URL for this run only.
    };

    /// Names the profile in the journal and the keychain, so that it can be renamed.
    QString id;
    Origin origin = Origin::Saved;
    QString name;
    QString colour; ///< `#rrggbb`, or empty.
    bool readOnly = false;
    QUrl url;
    TlsFiles tls;
    bool keyHasPassphrase = false;
    Authentication authentication = Authentication::None;
    QString user;
    std::vector<ProfileHeader> headers;
    QUrl proxy;
    StorageSettings storage;
    QUrl historyServer;
    QString flinkCli; ///< The program that submits Python scripts of this computer.

    [[nodiscard]] bool usesSecrets() const;

    static Profile local();
    static Profile temporary(const QUrl& url, const QString& caFile = {});

    bool operator==(const Profile&) const = default;
};

/// What a profile keeps in the keychain.
struct ProfileSecrets {
    QString credential; ///< The password or the bearer token.
    QString keyPassphrase;
    QString proxyPassword;
    QMap<QString, QString> headers;
    QString s3SecretKey = {};

    [[nodiscard]] QString encode() const;
    static ProfileSecrets decode(const QString& encoded);

    bool operator==(const ProfileSecrets&) const = default;
};

/// The name of the profile's entry in the keychain.
QString secretKeyOf(const Profile& profile);

/// Whether the profile can be saved and used.
Result<> validate(const Profile& profile, const ProfileSecrets& secrets = {});

} // namespace drey
