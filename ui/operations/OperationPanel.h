#pragma once

#include "ui/tables/Table.h"
#include "ui/widgets/Notice.h"
#include "ui/window/Console.h"

class QProgressBar;

namespace drey::ui {

/// One operation as it converges: its phase, what it waits for, each vertex's parallelism, and then its
/// verdict.
class OperationPanel : public QFrame
{
public:
    /// With `dismiss`, an operation that has ended gets a button that calls it with the operation's ID.
    explicit OperationPanel(Console& console, std::function<void(const QString&)> dismiss = {});

    /// With null, the panel is hidden.
    void setOperation(const OperationStatus* status);

private:
    void goBack();

    Console& m_console;
    OperationRecord m_record;
    bool m_isDismissable;
    Notice* m_title;
    QLabel* m_elapsed;
    QLabel* m_text;
    QProgressBar* m_progress;
    Table* m_targets;
    QPushButton* m_checkpoint;
    QPushButton* m_goBack;
    QPushButton* m_abandon;
    QWidget* m_dismiss;
};

} // namespace drey::ui
