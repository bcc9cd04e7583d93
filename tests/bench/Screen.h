#pragma once

#include "core/base/Process.h"

#include <QImage>
#include <QTemporaryDir>

namespace drey::test {

/// An X server of 1600x900 whose pixels can be read without disturbing it.
class Screen
{
public:
    Result<> start();
    [[nodiscard]] QString display() const { return m_display; }
    [[nodiscard]] const QImage& picture() const { return m_picture; }
    /// How many sharp edges the area holds, which tells a drawing from a blank.
    [[nodiscard]] int inkIn(const QRect& area) const;

private:
    QTemporaryDir m_folder;
    ChildProcess m_server;
    QFile m_frame;
    QImage m_picture;
    QString m_display;
};

} // namespace drey::test
