#pragma once

#include "ui/window/Console.h"

namespace drey::ui {

/// Adds the actions on profiles and on the local cluster.
void addClusterActions(Console& console);

} // namespace drey::ui
