#include "core/platform/RestPlatform.h"

#include "core/base/Async.h"
#include "core/base/Files.h"
#include "core/net/Url.h"

namespace drey {

namespace {

constexpr Millis filesStayFresh = 2s;

/// Content tells of every kind of replacement: a write in place, a rename, or a swapped link.
QString digestOf(const TlsFiles& files)
{
    QString digest;
    for (const QString& path : {files.ca, files.certificate, files.key})
        digest +=
            (path.isEmpty() ? QString() : hashFile(path, QCryptographicHash::Sha256).value_or(QString())) +
            u' ';
    return digest;
}

} // namespace

Task<Result<Endpoint>> endpointOf(Profile profile, ProfileSecrets secrets)
{
    Endpoint endpoint;
    endpoint.base = profile.url;
    endpoint.proxy = profile.proxy;
    if (!profile.proxy.userName().isEmpty())
        endpoint.proxy.setPassword(secrets.proxyPassword);
    if (profile.authentication == Authentication::Basic)
        endpoint.headers.emplace_back(
            "Authorization", "Basic " + (profile.user + u':' + secrets.credential).toUtf8().toBase64());
    if (profile.authentication == Authentication::Bearer)
        endpoint.headers.emplace_back("Authorization", "Bearer " + secrets.credential.trimmed().toUtf8());
    for (const ProfileHeader& header : profile.headers)
        endpoint.headers.emplace_back(
            header.name.toUtf8(), (header.secret ? secrets.headers.value(header.name) : header.value).toUtf8());
    if (profile.url.scheme() == "https"_L1) {
        const auto tls = AWAIT(offload([=] { return loadClientTls(profile.tls, secrets.keyPassphrase); }));
        CO_TRY(tls);
        endpoint.tls = *tls;
    }
    co_return endpoint;
}

Task<Result<std::shared_ptr<HttpClient>>> RestPlatform::route()
{
    const bool hasFiles = m_profile.url.scheme() == "https"_L1 && m_profile.tls != TlsFiles();
    if (m_http && (!hasFiles || now() - m_lookedAt < filesStayFresh))
        co_return m_http;
    m_lookedAt = now();
    // It is taken before the files are loaded, so a change during the load shows at the next look.
    QString digest;
    if (hasFiles)
        digest = AWAIT(offload([files = m_profile.tls] { return digestOf(files); }));
    if (m_http && digest == m_digest)
        co_return m_http;
    const auto endpoint = AWAIT(loadEndpoint());
    if (!endpoint && !m_http)
        co_return fail(endpoint.error());
    // Half-written files leave the last good client in use.
    if (endpoint) {
        m_http = std::make_shared<HttpClient>(*endpoint);
        m_digest = digest;
    }
    co_return m_http;
}

Task<Result<Endpoint>> RestPlatform::loadEndpoint()
{
    ProfileSecrets secrets;
    if (m_profile.usesSecrets()) {
        const auto stored = AWAIT(m_secrets.read(secretKeyOf(m_profile)));
        CO_TRY(stored);
        secrets = ProfileSecrets::decode(*stored);
    }
    co_return AWAIT(endpointOf(m_profile, secrets));
}

bool RestPlatform::isOnThisComputer() const
{
    return isLoopback(m_profile.url) && m_profile.proxy.isEmpty();
}

} // namespace drey
