#include "core/base/YamlFault.h"

#include "core/base/Format.h"
#include "core/base/Result.h"

#include <QRegularExpression>

#include <yaml-cpp/depthguard.h>

namespace drey {

QString describeYamlFault(const YAML::Exception& error, const QString& text)
{
    static const QRegularExpression tabIndent(uR"(^ *\t)"_s, QRegularExpression::MultilineOption);
    if (dynamic_cast<const YAML::DeepRecursion*>(&error) != nullptr)
        return u"the nesting is too deep."_s;
    QString cause = QString::fromStdString(error.msg);
    const QString near = text.section(u'\n', std::max(error.mark.line - 1, 0), std::max(error.mark.line, 0));
    if (near.contains(tabIndent))
        cause += "; YAML is indented with spaces, not tabs"_L1;
    else if (near.contains(QChar::Nbsp))
        cause += "; there is a no-break space here or in the line before"_L1;
    else if (near.contains("```"_L1))
        cause += "; remove the lines of backticks"_L1;
    return sentence(cause);
}

} // namespace drey
