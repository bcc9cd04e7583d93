#pragma once

#include "core/platform/Platform.h"
#include "core/store/Profile.h"
#include "core/store/SecretStore.h"

namespace drey {

/// A cluster that is reached by its URL.
class RestPlatform : public Platform
{
public:
    RestPlatform(Profile profile, SecretStore& secrets) : m_profile(std::move(profile)), m_secrets(secrets) {}

    Task<Result<std::shared_ptr<HttpClient>>> route() override;
    [[nodiscard]] bool isOnThisComputer() const override;

private:
    Task<Result<Endpoint>> loadEndpoint();

    Profile m_profile;
    SecretStore& m_secrets;
    std::shared_ptr<HttpClient> m_http;
    QString m_digest; ///< Of the TLS files that the client was made from.
    Instant m_lookedAt;
};

/// Reads the profile's files, and joins them with its secrets.
Task<Result<Endpoint>> endpointOf(Profile profile, ProfileSecrets secrets);

} // namespace drey
