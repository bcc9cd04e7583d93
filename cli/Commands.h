#pragma once

#include "cli/Invocation.h"

namespace drey::cli {

Answer addProfile(const Invocation* call);
Answer listProfiles(const Invocation* call);
Answer removeProfile(const Invocation* call);
Answer exportProfiles(const Invocation* call);
Answer importProfiles(const Invocation* call);
Answer testProfile(const Invocation* call);

Answer listJobs(const Invocation* call);
Answer submit(const Invocation* call);
Answer rescale(const Invocation* call);
Answer cancel(const Invocation* call);

Answer listOperations(const Invocation* call);
Answer resumeOperations(const Invocation* call);
Answer abandonOperation(const Invocation* call);

/// Shows the plan under --plan; otherwise applies it, shows its progress and prints the verdict.
Answer carryOut(const Invocation* call, ClusterPtr cluster, OperationPtr operation);

} // namespace drey::cli
