#include "ui/window/Launch.h"

#include <QApplication>

int main(int argc, char** argv)
{
    // These two answer where there is no display.
    for (const QByteArray& argument : QByteArrayList(argv + 1, argv + argc)) {
        if (argument == "--help" || argument == "-h" || argument == "--version")
            qputenv("QT_QPA_PLATFORM", "offscreen");
    }
    const QApplication application(argc, argv);
    return drey::ui::launch();
}
