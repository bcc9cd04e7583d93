#pragma once

#include <QString>

namespace drey {

/// One spelling for the folder of a checkpoint or savepoint. Flink accepts several, and answers in its own.
QString canonicalStatePath(const QString& path);

} // namespace drey
