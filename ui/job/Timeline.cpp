#include "ui/job/Timeline.h"

#include "ui/widgets/Build.h"

namespace drey::ui {

Timeline::Timeline(Console& console)
    : m_console(console),
      m_table(new Table("timeline", {{u"Time"_s, 90}, {u"From"_s, 100}, {u"What"_s, 190}, {u"Detail"_s}}))
{
    m_table->growToFit({0, 2});
    setLayout(column({m_table}));
}

void Timeline::show(const JobRef& ref)
{
    Fleet& fleet = m_console.fleet();
    const FlinkResource* resource = fleet.resourceOf(ref);
    const JobId key = resource != nullptr ? resource->key : JobId();
    Rows rows;
    const auto add = [&rows](const QString& id, std::optional<Instant> at, const QString& source,
                             const Cell& what, const QString& detail) {
        if (std::ranges::count(rows, id, &Row::key) == 0)
            rows.push_back({id, {Cell::time(at), Cell(source).toned(Tone::Muted), what, detail}});
    };
    for (const JobId& job : {ref.job, key}) {
        for (const OperationStatus* status : fleet.operationsOn({ref.cluster, job}))
            add(status->record.id, status->record.requestedAt, u"Drey"_s,
                {badgeOf(status->record), status->record.title}, status->record.reason);
    }
    if (const JobView* view = m_console.viewOf(ref)) {
        for (const Instant restart : view->history.restarts())
            add(QString::number(toEpochMs(restart)), restart, u"Flink"_s,
                {{u"arrow-clockwise"_s, Tone::Warning}, u"Restarted"_s}, {});
    }
    if (const ResourceWatch* watch = fleet.watchResource(ref)) {
        const auto events = watch->events();
        for (const KubeEvent& event : events.value.value_or(std::vector<KubeEvent>()))
            rows.push_back(
                {event.id,
                 {Cell::time(event.at),
                  Cell(u"Kubernetes"_s).toned(Tone::Muted),
                  {event.isWarning ? Badge::warning() : Badge::info(), event.reason},
                  event.count > 1 ? u"%1 (%2 times)"_s.arg(event.message, QString::number(event.count))
                                  : event.message}});
        if (events.problem)
            add(u"problem"_s, now(), u"Kubernetes"_s, {Badge::unknown(), u"Events cannot be read"_s},
                events.problem->message);
    }
    std::ranges::stable_sort(rows, std::greater{}, [](const Row& row) { return row.cells[0].value; });
    m_table->setRows(std::move(rows), u"Nothing has happened that Drey knows of."_s);
}

} // namespace drey::ui
