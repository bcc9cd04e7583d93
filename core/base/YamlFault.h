#pragma once

#include <QString>

namespace YAML {
class Exception;
}

namespace drey {

/// A sentence on what is wrong in `text`, naming causes that cannot be seen in an editor.
QString describeYamlFault(const YAML::Exception& error, const QString& text);

} // namespace drey
