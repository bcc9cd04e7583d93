#pragma once

#include "cli/Invocation.h"

namespace drey::cli {

Answer inspectStore(const Invocation* call);
Answer verifyListeners(const Invocation* call);

} // namespace drey::cli
