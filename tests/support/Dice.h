#pragma once

#include "core/base/Time.h"

#include <QRandomGenerator>

namespace drey::test {

class Dice
{
public:
    explicit Dice(quint32 seed) : m_random(seed) {}

    int below(qint64 bound) { return m_random.bounded(static_cast<int>(std::max<qint64>(bound, 1))); }
    bool chance(int percent) { return below(100) < percent; }
    Millis upTo(Millis most) { return Millis(below(most.count())); }
    quint32 seed() { return m_random.generate(); }

private:
    QRandomGenerator m_random;
};

} // namespace drey::test
