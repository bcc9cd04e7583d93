#include "cli/Invocation.h"

#include "cli/Output.h"

namespace drey::cli {

Invocation::Invocation(Workspace& workspace, const QCommandLineParser& parser, QStringList operands,
                       std::optional<QStringList> passedOn)
    : m_workspace(workspace), m_parser(parser), m_operands(std::move(operands)), m_passedOn(std::move(passedOn))
{}

bool Invocation::has(const char* option) const
{
    return m_parser.isSet(QLatin1StringView(option));
}

QString Invocation::value(const char* option) const
{
    return m_parser.value(QLatin1StringView(option));
}

QStringList Invocation::values(const char* option) const
{
    return m_parser.values(QLatin1StringView(option));
}

Result<Instant> Invocation::deadline() const
{
    constexpr double longest = 30 * 86400;
    const double seconds = has("timeout") ? value("timeout").toDouble() : 600;
    if (!(seconds > 0 && seconds <= longest))
        return fail(ErrorKind::BadInput, u"--timeout takes a number of seconds above 0, up to 30 days."_s);
    return m_startedAt + Millis(qRound64(seconds * 1000));
}

Task<Result<ClusterPtr>> Invocation::cluster() const
{
    if (has("profile") && has("url"))
        co_return fail(ErrorKind::BadInput, u"Give --profile or --url, not both."_s);
    if (has("ca") && !has("url"))
        co_return fail(ErrorKind::BadInput, u"--ca goes with --url. A profile names its own CA file."_s);
    if (has("url"))
        co_return m_workspace.clusterAt(value("url"), value("ca"));
    const auto loaded = AWAIT(m_workspace.loadProfiles());
    CO_TRY(loaded);
    if (has("profile"))
        co_return m_workspace.clusterNamed(value("profile"));
    if (m_workspace.savedProfiles().size() != 1)
        co_return fail(ErrorKind::BadInput, u"Name the cluster with --profile NAME or --url URL."_s);
    co_return m_workspace.clusters().front();
}

void Invocation::answer(const QJsonObject& json, const QStringList& lines) const
{
    if (has("json"))
        printJson(json);
    else
        printLines(lines);
}

} // namespace drey::cli
