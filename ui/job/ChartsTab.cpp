#include "ui/job/ChartsTab.h"

#include "core/base/Format.h"
#include "ui/widgets/Build.h"
#include "ui/widgets/Notice.h"

namespace drey::ui {

ChartsTab::ChartsTab(const std::function<void()>& changed)
    : m_vertex(comboBox("chartVertex")), m_range(comboBox("chartRange"))
{
    using enum JobCharts::Kind;
    m_charts = new JobCharts({State, Parallelism, Throughput, Load, CheckpointDuration, CheckpointSize}, 2);
    m_range->addItem(u"All that is known"_s, 0);
    for (const int minutes : {1, 5, 15, 60})
        m_range->addItem("Last "_L1 + formatAge(minutes * 1min), minutes);
    m_range->setAccessibleName(u"Range"_s);
    m_vertex->setAccessibleName(u"Vertex"_s);
    m_vertex->setFixedWidth(260);
    auto* operation = new Notice("operationKey", Notice::Look::Line);
    auto* restart = new Notice("restartKey", Notice::Look::Line);
    setLayout(column({row({m_vertex, m_range, stretch, operation, restart}, 12), {m_charts, 1}}));
    operation->set({u"flag"_s, Tone::Accent}, u"operation"_s);
    restart->set({u"arrow-clockwise"_s, Tone::Warning}, u"restart"_s);
    connect(m_vertex, &QComboBox::activated, this, changed);
    connect(m_range, &QComboBox::activated, this, changed);
}

void ChartsTab::refresh(const JobScene& scene)
{
    QStringList ids{QString()};
    QStringList names{u"Whole job"_s};
    for (const Vertex& vertex :
         scene.view.details.value ? scene.view.details.value->vertices : std::vector<Vertex>()) {
        ids << vertex.id;
        names << singleLine(vertex.name, 80);
    }
    if (std::exchange(m_vertexIds, ids) != ids) {
        m_vertex->clear();
        m_vertex->addItems(names);
    }
    const Millis chosen = m_range->currentData().toInt() * 1min;
    const Millis span =
        chosen > 0ms ? chosen : std::clamp<Millis>(scene.view.history.age() + 5s, 1min, JobHistory::span);
    m_charts->setHistory(&scene.view.history, ids.value(m_vertex->currentIndex()), span, scene.operations);
}

} // namespace drey::ui
