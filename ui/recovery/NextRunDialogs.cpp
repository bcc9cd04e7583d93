#include "ui/recovery/NextRunDialogs.h"

#include "core/base/Format.h"
#include "ui/recovery/PointText.h"
#include "ui/widgets/Build.h"

namespace drey::ui {

namespace {

constexpr size_t mostPointsOffered = 50;

} // namespace

RecoverDialog::RecoverDialog(Console& console, const JobRef& job, const QString& path)
    : ChangeDialog(console, job, u"Recover"_s), m_point(comboBox("restorePoint")), m_form(new SpecForm)
{
    m_point->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_form->fields()->insertRow(0, label(u"Restore from"_s, "muted"), m_point);
    m_form->continueFrom({});
    build(column({m_form}));
    resize(980, 580);
    connect(m_form, &SpecForm::changed, this, &RecoverDialog::replan);
    connect(m_point, &QComboBox::activated, this, &RecoverDialog::replan);
    restart(m_loading, load(path));
}

Task<> RecoverDialog::load(QString path)
{
    Workspace& workspace = console().workspace();
    const auto survey = AWAIT(surveyJob(workspace.cluster(ref().cluster), &workspace.runs(), ref().job));
    if (!survey) {
        m_problem = survey.error();
        co_return replan();
    }
    const JobSpec kept = AWAIT(console().fleet().keptSpec({ref().cluster, survey->run.job}));
    m_form->continueFrom(kept);
    const RestorePoint* offered = path.isEmpty() ? survey->choice() : survey->at(path);
    for (const RestorePoint& point : survey->points) {
        const QString age = point.time ? u", %1 old"_s.arg(formatAge(now() - *point.time)) : QString();
        if (&point == offered || static_cast<size_t>(m_point->count()) < mostPointsOffered)
            m_point->addItem(icon(badgeOf(point).icon, badgeOf(point).tone),
                             u"%1%2: %3"_s.arg(titleOf(point), age, statusText(point).toLower()), point.path);
    }
    if (offered == nullptr && !path.isEmpty())
        m_point->addItem(path, path);
    m_point->addItem(icon(Badge::warning().icon, Tone::Bad), u"Nothing: start from empty state"_s, QString());
    m_point->setCurrentIndex(m_point->findData(offered != nullptr ? offered->path : path));
    replan();
}

Result<OperationPtr> RecoverDialog::operation() const
{
    if (m_point->count() == 0)
        return fail(m_problem.value_or(Error{ErrorKind::BadInput, u"Searching for restore points…"_s}));
    const auto spec = m_form->spec();
    TRY(spec);
    // The point is named, so that what is applied is what the plan shows.
    const QString path = m_point->currentData().toString();
    return operationOf(
        {.kind = Intent::Kind::Recover,
         .job = ref().job,
         .choice = {path.isEmpty() ? RestoreChoice::Kind::EmptyState : RestoreChoice::Kind::Path, path},
         .edit = [entered = *spec](JobSpec& next) { next = entered; }});
}

UpgradeDialog::UpgradeDialog(Console& console, const JobRef& job)
    : ChangeDialog(console, job, u"Upgrade"_s),
      m_folder(lineEdit("savepointFolder", u"The job's, the profile's or the cluster's own"_s)),
      m_form(new SpecForm)
{
    m_form->fields()->addRow(label(u"Savepoint to"_s, "muted"), m_folder);
    m_form->continueFrom({});
    build(column({m_form}));
    resize(980, 580);
    connect(m_form, &SpecForm::changed, this, &UpgradeDialog::replan);
    connect(m_folder, &QLineEdit::textChanged, this, &UpgradeDialog::replan);
    restart(m_loading, load());
}

Task<> UpgradeDialog::load()
{
    const JobSpec kept = AWAIT(console().fleet().keptSpec(ref()));
    m_form->continueFrom(kept);
    replan();
}

Result<OperationPtr> UpgradeDialog::operation() const
{
    const auto spec = m_form->spec();
    TRY(spec);
    if (m_loading.isRunning())
        return fail(ErrorKind::BadInput, u"Reading what Drey kept of the job…"_s);
    return operationOf({.kind = Intent::Kind::Upgrade,
                        .job = ref().job,
                        .folder = m_folder->text().trimmed(),
                        .edit = [entered = *spec](JobSpec& next) { next = entered; }});
}

} // namespace drey::ui
