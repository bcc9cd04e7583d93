#include "core/platform/Cluster.h"

namespace drey {

namespace {

Task<Result<std::shared_ptr<HttpClient>>> routeOf(std::shared_ptr<Platform> platform)
{
    co_return AWAIT(platform->route());
}

} // namespace

Cluster::Cluster(Profile profile, std::shared_ptr<Platform> platform, Pace pace)
    : m_profile(std::move(profile)),
      m_platform(std::move(platform)),
      m_pace(pace),
      m_flink([this] { return routeOf(m_platform); }, pace)
{}

void Cluster::reconfigure(Profile profile, std::shared_ptr<Platform> platform)
{
    m_profile = std::move(profile);
    m_platform = std::move(platform);
}

std::optional<QString> Cluster::whyReadOnly() const
{
    if (!m_profile.readOnly)
        return std::nullopt;
    return u"The profile \"%1\" is read-only. Edit it to allow changes."_s.arg(m_profile.name);
}

std::optional<QString> Cluster::whyNot(Ability ability, const ClusterInfo& info) const
{
    return m_profile.readOnly ? whyReadOnly() : m_platform->whyNot(ability, info);
}

} // namespace drey
