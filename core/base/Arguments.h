#pragma once

#include "core/base/Result.h"

#include <QStringList>

namespace drey {

/// Splits text as a POSIX shell splits words: quotes and backslashes work, nothing is expanded, and `#` is an
/// ordinary character. QProcess::splitCommand knows no single quotes.
Result<QStringList> splitArguments(const QString& text);

/// The text that splitArguments turns back into `arguments`. It is also safe to paste into a shell.
QString joinArguments(const QStringList& arguments);

} // namespace drey
