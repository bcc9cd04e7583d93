#include "tests/bench/Screen.h"

#include "tests/support/Test.h"

#include <QtEndian>

namespace drey::test {

Result<> Screen::start()
{
    m_server->start(u"Xvfb"_s, {"-displayfd", "1", "-screen", "0", "1600x900x24", "-noreset", "-nocursor",
                                "-nolisten", "tcp", "-fbdir", m_folder.path()});
    eventually([this] { return m_server->canReadLine(); });
    m_display = u':' + QString::fromLatin1(m_server->readLine().trimmed());
    m_frame.setFileName(m_folder.filePath(u"Xvfb_screen0"_s));
    const uchar* xwd = m_frame.open(QIODevice::ReadOnly) ? m_frame.map(0, m_frame.size()) : nullptr;
    if (xwd == nullptr)
        return fail(ErrorKind::Io, "Xvfb did not start: "_L1 + m_server->errorString());
    // In the XWD format the pixels follow the header and a colour map.
    const auto field = [xwd](size_t index) { return qFromBigEndian<qint32>(xwd + 4 * index); };
    m_picture =
        QImage(xwd + field(0) + qsizetype{12} * field(19), field(4), field(5), field(12), QImage::Format_RGB32);
    return {};
}

int Screen::inkIn(const QRect& area) const
{
    int ink = 0;
    for (int y = area.top(); y < area.bottom(); y += 2) {
        const auto* line = reinterpret_cast<const QRgb*>(m_picture.constScanLine(y));
        for (int x = area.left(), end = area.right(); x < end; ++x)
            ink += int{std::abs(qGreen(line[x]) - qGreen(line[x + 1])) > 12};
    }
    return ink;
}

} // namespace drey::test
