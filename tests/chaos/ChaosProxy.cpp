#include "tests/chaos/ChaosProxy.h"

namespace drey::test {

namespace {

enum class Fault {
    DropRequest,
    DelayRequest,
    DropReply,
    DelayReply,
    CutReply,
    GarbleReply,
    GatewayError,
    None
};

} // namespace

ChaosProxy::ChaosProxy(const QUrl& target, quint32 seed, Millis deadline)
    : FaultProxy(target), m_dice(seed), m_deadline(deadline)
{}

Task<Reply> ChaosProxy::answer(Request request)
{
    using enum Fault;
    const bool isHit = m_dice.chance(faultPercent * (request.method == "GET" ? 1 : 3));
    const Fault fault = isHit ? static_cast<Fault>(m_dice.below(static_cast<int>(None))) : None;
    faults += int{isHit};
    ++m_underWay;
    AWAIT(arriving(request));
    if (fault == DelayRequest)
        AWAIT(delay(m_dice.upTo(2 * m_deadline)));
    Reply reply{Reply::dropped};
    if (fault != DropRequest)
        reply = AWAIT(FaultProxy::answer(request));
    --m_underWay;
    if (fault == DelayReply)
        AWAIT(delay(m_dice.upTo(2 * m_deadline)));
    else if (fault == DropReply)
        reply.status = Reply::dropped;
    else if (fault == CutReply)
        reply.cutAt = m_dice.below(reply.body.size() + 60);
    else if (fault == GarbleReply)
        reply = garbled(reply);
    else if (fault == GatewayError)
        reply = {502 + m_dice.below(3), "<html>Bad gateway</html>", "Content-Type: text/html\r\n"};
    co_return reply;
}

Reply ChaosProxy::garbled(Reply reply)
{
    const int at = m_dice.below(reply.body.size());
    const QByteArrayList bodies{reply.body.left(at),
                                QByteArray(reply.body).replace(at, 3, "\xff\xfe\x01"),
                                "",
                                "{}",
                                "[]",
                                "<html>Please sign in</html>",
                                QByteArray(5000, '[')};
    reply.body = bodies[m_dice.below(bodies.size())];
    return reply;
}

} // namespace drey::test
