#include "ui/actions/JobActions.h"

#include "ui/changes/CancelDialog.h"
#include "ui/changes/RescaleDialog.h"
#include "ui/changes/SubmitDialog.h"

#include <QApplication>
#include <QClipboard>

namespace drey::ui {

void addJobActions(Console& console)
{
    const auto needs = [&console](Ability ability) {
        return [&console, ability]() -> std::optional<QString> {
            if (console.targets().size() > 1)
                return u"This is done to one job at a time."_s;
            return console.fleet().whyNot(ability, console.target());
        };
    };
    ActionTable& actions = console.actions();
    actions.add({Action::Submit, u"Submit job"_s, u"upload"_s, u"Ctrl+N"_s,
                 [&console] { SubmitDialog::openFor(console); },
                 [&console] {
                     const JobRef ref = console.place().ref;
                     return ref.cluster.isEmpty() ? std::nullopt : console.fleet().whyNot(Ability::Submit, ref);
                 }});
    actions.add({Action::Rescale, u"Rescale"_s, u"arrows-angle-expand"_s, u"Ctrl+R"_s,
                 [&console] { (new RescaleDialog(console, console.target()))->show(); },
                 needs(Ability::RescaleInPlace)});
    actions.add({Action::Cancel, u"Cancel job"_s, u"x-octagon"_s, u"Ctrl+Shift+X"_s,
                 [&console] { (new CancelDialog(console, console.target()))->show(); },
                 needs(Ability::Cancel)});
    actions.add({Action::CopyJobId,
                 u"Copy job ID"_s,
                 u"journal-text"_s,
                 {},
                 [&console] { QApplication::clipboard()->setText(console.target().job.text()); },
                 [&console] {
                     return console.target().job.isEmpty() ? std::optional(u"Open a job first."_s)
                                                           : std::nullopt;
                 }});
}

} // namespace drey::ui
