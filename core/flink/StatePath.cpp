#include "core/flink/StatePath.h"

#include "core/base/Result.h"

#include <QDir>
#include <QRegularExpression>

namespace drey {

QString canonicalStatePath(const QString& path)
{
    static const QRegularExpression form(uR"(^(?:([A-Za-z][\w+.-]*):)?(?://([^/]*))?(.*)$)"_s,
                                         QRegularExpression::DotMatchesEverythingOption);
    const QRegularExpressionMatch match = form.match(path.trimmed());
    QString rest = QDir::cleanPath(match.captured(3));
    if (rest.endsWith("/_metadata"_L1))
        rest = rest.section(u'/', 0, -2);
    if (!match.hasCaptured(1) && !rest.startsWith(u'/'))
        return rest;
    const QString scheme = match.hasCaptured(1) ? match.captured(1).toLower() : u"file"_s;
    const QString authority = match.captured(2);
    if (authority.isEmpty())
        return scheme + u':' + rest;
    return scheme + "://"_L1 + authority + (rest == "/"_L1 ? QString() : rest);
}

} // namespace drey
