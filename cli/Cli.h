#pragma once

#include <QStringList>

namespace drey::cli {

/// Runs one command line, event loop included, and gives the exit code.
int run(const QStringList& arguments);

} // namespace drey::cli
