#pragma once

#include "core/base/Result.h"

namespace drey::test {

/// The folder in which these conda-forge packages are installed, once, under Drey's cache.
Result<QString> condaPrefix(const QStringList& packages);

/// A loopback port that was free a moment ago, from below the range that the system hands out by itself.
QString freePort();

} // namespace drey::test
