#pragma once

// The moc of Qt 6.4 fails on libstdc++'s <concepts> and <coroutine> unless it has read this header first.
#include <QtGlobal>
