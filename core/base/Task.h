#pragma once

#include <coroutine>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

/// The only way to wait inside a Task: `auto reply = AWAIT(client.get(path));`.
///
/// GCC 12 destroys some temporaries of a co_await expression twice. The lambda moves the operand, with its
/// temporaries, into an ordinary function. They are gone before the task starts, so coroutines take their
/// parameters by value.
#define AWAIT(...) (co_await [&] { return __VA_ARGS__; })

namespace drey {

namespace detail {

struct PromiseBase {
    struct ResumeWaiter {
        bool await_ready() const noexcept { return false; }
        template <typename Promise>
        std::coroutine_handle<> await_suspend(std::coroutine_handle<Promise> ended) const noexcept
        {
            return ended.promise().waiter;
        }
        void await_resume() const noexcept {}
    };

    std::suspend_always initial_suspend() const noexcept { return {}; }
    ResumeWaiter final_suspend() const noexcept { return {}; }
    void unhandled_exception() const noexcept { std::terminate(); }

    template <typename Operand>
        requires std::is_invocable_v<Operand> && std::is_trivially_destructible_v<Operand>
    auto await_transform(Operand operand) const
    {
        return operand();
    }

    std::coroutine_handle<> waiter = std::noop_coroutine();
};

template <typename T>
struct Promise : PromiseBase {
    void return_value(T result) { value.emplace(std::move(result)); }
    T take() { return std::move(*value); }
    std::optional<T> value;
};

template <>
struct Promise<void> : PromiseBase {
    void return_void() const {}
    void take() const {}
};

} // namespace detail

/// A coroutine on the main thread that starts when it is awaited or started, and that its Task owns:
/// destroying the Task cancels it, with everything that it waits for. It must not destroy itself.
template <typename T = void>
class [[nodiscard]] Task
{
public:
    struct promise_type : detail::Promise<T> {
        Task get_return_object() { return Task(std::coroutine_handle<promise_type>::from_promise(*this)); }
    };

    Task() = default;
    Task(Task&& other) noexcept : m_handle(std::exchange(other.m_handle, {})) {}
    Task& operator=(Task other) noexcept
    {
        std::swap(m_handle, other.m_handle);
        return *this;
    }
    ~Task()
    {
        if (m_handle)
            m_handle.destroy();
    }

    /// Runs a task that nothing awaits up to its first wait.
    void start() { m_handle.resume(); }
    [[nodiscard]] bool isRunning() const { return m_handle && !m_handle.done(); }

    bool await_ready() const noexcept { return false; }
    std::coroutine_handle<> await_suspend(std::coroutine_handle<> waiter) noexcept
    {
        m_handle.promise().waiter = waiter;
        return m_handle;
    }
    T await_resume() { return m_handle.promise().take(); }

private:
    explicit Task(std::coroutine_handle<promise_type> handle) : m_handle(handle) {}

    std::coroutine_handle<promise_type> m_handle;
};

/// Cancels the task in `slot` and starts `task` there, so that only the newest request can finish.
inline void restart(Task<>& slot, Task<> task)
{
    slot = std::move(task);
    slot.start();
}

} // namespace drey
