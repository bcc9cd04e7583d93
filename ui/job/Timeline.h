#pragma once

#include "ui/job/JobTab.h"

namespace drey::ui {

/// What has happened to a job, newest first: Drey's operations, its restarts, and its resource's events.
class Timeline : public JobTab
{
public:
    explicit Timeline(Console& console);

    void refresh(const JobScene& scene) override { show(scene.ref); }
    void show(const JobRef& ref);

private:
    Console& m_console;
    Table* m_table;
};

} // namespace drey::ui
