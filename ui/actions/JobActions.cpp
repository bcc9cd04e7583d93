#include "ui/actions/JobActions.h"

#include "core/operation/Cancel.h"
#include "core/operation/Recover.h"
#include "core/operation/TakeSnapshot.h"
#include "ui/changes/PlainChangeDialog.h"
#include "ui/changes/RescaleDialog.h"
#include "ui/changes/SubmitDialog.h"
#include "ui/recovery/BatchDialog.h"
#include "ui/recovery/NextRunDialogs.h"

#include <QApplication>
#include <QClipboard>

namespace drey::ui {

namespace {

using WhyNot = std::function<std::optional<QString>(const JobRef&)>;

auto forOne(Console& console, WhyNot whyNot)
{
    return [&console, whyNot = std::move(whyNot)] {
        return console.targets().size() > 1 ? u"This is done to one job at a time."_s
                                            : whyNot(console.target());
    };
}

/// With several jobs, each has its own plan, which says why not.
auto forAny(Console& console, WhyNot whyNot)
{
    return [&console, whyNot = std::move(whyNot)] {
        return console.targets().size() > 1 ? std::nullopt : whyNot(console.target());
    };
}

WhyNot needing(Console& console, Ability ability)
{
    return [&console, ability](const JobRef& job) { return console.fleet().whyNot(ability, job); };
}

void addSnapshotAction(Console& console, ActionTable::Entry entry, SnapshotKind kind)
{
    entry.run = [&console, kind, verb = entry.text] {
        const auto make = [kind](const JobRef& job, const QString& folder = {}) {
            return std::make_shared<TakeSnapshot>(job.job, kind, folder);
        };
        const auto form = kind == SnapshotKind::Checkpoint ? PlainChangeDialog::Form::Plain
                                                           : PlainChangeDialog::Form::WithFolder;
        if (console.targets().size() > 1)
            (new BatchDialog(console, verb, console.targets(), make))->show();
        else
            (new PlainChangeDialog(console, console.target(), verb, form,
                                   std::bind_front(make, console.target())))
                ->show();
    };
    entry.whyNot =
        forAny(console, needing(console, kind == SnapshotKind::Stop ? Ability::Cancel : Ability::Snapshot));
    console.actions().add(std::move(entry));
}

void recover(Console& console)
{
    if (console.targets().size() > 1)
        (new BatchDialog(console, u"Recover"_s, console.targets(), [](const JobRef& job) {
            return std::make_shared<Recover>(job.job);
        }))->show();
    else
        (new RecoverDialog(console, console.target()))->show();
}

void cancel(Console& console)
{
    const auto make = [job = console.target().job](const QString&) { return std::make_shared<Cancel>(job); };
    (new PlainChangeDialog(console, console.target(), u"Cancel job"_s, PlainChangeDialog::Form::Dangerous,
                           make))
        ->show();
}

} // namespace

void addJobActions(Console& console)
{
    Fleet& fleet = console.fleet();
    ActionTable& actions = console.actions();
    actions.add({Action::Submit, u"Submit job"_s, u"upload"_s, u"Ctrl+N"_s,
                 [&console] { SubmitDialog::openFor(console); },
                 [&console] {
                     const JobRef ref = console.place().ref;
                     return ref.cluster.isEmpty() ? std::nullopt : console.fleet().whyNot(Ability::Submit, ref);
                 }});
    actions.add({Action::Rescale, u"Rescale"_s, u"arrows-angle-expand"_s, u"Ctrl+R"_s,
                 [&console] { (new RescaleDialog(console, console.target()))->show(); },
                 forOne(console, [&fleet](const JobRef& job) {
                     return fleet.rescalesByRestart(job) ? std::nullopt
                                                         : fleet.whyNot(Ability::RescaleInPlace, job);
                 })});
    addSnapshotAction(console, {Action::Savepoint, u"Savepoint"_s, u"bookmark-plus"_s, u"Ctrl+S"_s, {}},
                      SnapshotKind::Savepoint);
    addSnapshotAction(console,
                      {Action::Stop, u"Stop with a savepoint"_s, u"pause-circle"_s, u"Ctrl+Shift+S"_s, {}},
                      SnapshotKind::Stop);
    addSnapshotAction(console, {Action::Checkpoint, u"Trigger a checkpoint"_s, u"flag"_s, {}, {}},
                      SnapshotKind::Checkpoint);
    actions.add({Action::Recover, u"Recover"_s, u"life-preserver"_s, u"Ctrl+Shift+R"_s,
                 [&console] { recover(console); },
                 forAny(console, [&fleet](const JobRef& job) { return fleet.whyNotRecover(job); })});
    actions.add({Action::Upgrade, u"Upgrade"_s, u"arrow-up-circle"_s, u"Ctrl+U"_s,
                 [&console] { (new UpgradeDialog(console, console.target()))->show(); },
                 forOne(console, [&fleet](const JobRef& job) { return fleet.whyNotUpgrade(job); })});
    actions.add({Action::Cancel, u"Cancel job"_s, u"x-octagon"_s, u"Ctrl+Shift+X"_s,
                 [&console] { cancel(console); }, forOne(console, needing(console, Ability::Cancel))});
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
