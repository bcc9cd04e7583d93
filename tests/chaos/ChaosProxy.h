#pragma once

#include "tests/support/Dice.h"
#include "tests/support/HttpServer.h"

namespace drey::test {

/// Passes requests on, and drops, delays, cuts off or garbles some of them or their replies.
class ChaosProxy : public FaultProxy
{
public:
    /// A delay lasts up to twice the client's `deadline`, so a request may arrive after its sender gave up.
    ChaosProxy(const QUrl& target, quint32 seed, Millis deadline);

    /// Whether a request is still on its way to the server.
    [[nodiscard]] bool isBusy() const { return m_underWay > 0; }

    /// Of the reads. Writes are hit three times as often.
    int faultPercent = 0;
    int faults = 0;
    /// Awaited as each request comes in.
    std::function<Task<>(Request)> arriving;

protected:
    Task<Reply> answer(Request request) override;

private:
    Reply garbled(Reply reply);

    Dice m_dice;
    Millis m_deadline;
    int m_underWay = 0;
};

} // namespace drey::test
