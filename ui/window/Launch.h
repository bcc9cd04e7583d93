#pragma once

namespace drey::ui {

/// Reads the command line, opens the window and runs until it closes. Gives the exit code.
int launch();

} // namespace drey::ui
