#include "core/base/FanOut.h"

#include "core/base/Async.h"

#include <vector>

namespace drey {

namespace {

struct Shared {
    std::function<Task<>(size_t)> work;
    size_t count;
    size_t working;
    size_t next = 0;
    Gate done = {};
};

Task<> worker(Shared* shared)
{
    while (shared->next < shared->count) {
        AWAIT(shared->work(shared->next++));
        // Work that never waits must neither hold up the event loop nor pile up on the stack.
        if (shared->next % 64 == 0)
            AWAIT(delay(0ms));
    }
    if (--shared->working == 0)
        shared->done.opener()();
}

} // namespace

Task<> fanOut(size_t count, size_t atOnce, std::function<Task<>(size_t)> work)
{
    if (count == 0)
        co_return;
    Shared shared{std::move(work), count, std::min(count, atOnce)};
    std::vector<Task<>> workers(shared.working);
    for (Task<>& slot : workers)
        restart(slot, worker(&shared));
    AWAIT(shared.done.wait());
}

} // namespace drey
