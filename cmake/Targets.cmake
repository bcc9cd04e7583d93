add_compile_options(-Wall -Wextra $<$<BOOL:${DREY_WERROR}>:-Werror>)
if(DREY_SANITIZE)
    add_compile_options(-g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
    add_link_options(-fsanitize=address,undefined)
endif()
add_compile_definitions(DREY_VERSION="${PROJECT_VERSION}")
include_directories("${PROJECT_SOURCE_DIR}")

# A static library of every source file under the current folder.
function(drey_library name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
    add_library(${name} STATIC ${sources})
endfunction()

set(DREY_COMMON_HEADERS
    <algorithm> <chrono> <coroutine> <deque> <functional> <list> <map> <memory> <optional> <vector>
    <QDir> <QHash> <QJsonArray> <QJsonDocument> <QJsonObject> <QLockFile> <QNetworkAccessManager> <QProcess>
    <QRegularExpression> <QSet> <QSslConfiguration> <QThreadPool> <QTimer> <QUrl> <tl/expected.hpp>)
set(DREY_WIDGET_HEADERS
    <QApplication> <QBoxLayout> <QCheckBox> <QComboBox> <QDialog> <QFormLayout> <QHeaderView> <QKeyEvent> <QLabel>
    <QLineEdit> <QMainWindow> <QPainter> <QPlainTextEdit> <QPushButton> <QTabWidget> <QToolButton> <QTreeView>)
