#include "ui/changes/SpecForm.h"

#include "core/base/Arguments.h"
#include "core/base/Format.h"
#include "ui/widgets/Build.h"

namespace drey::ui {

SpecForm::SpecForm()
    : m_jar(lineEdit("jar", u"A jar or a Python script; drop one here"_s)),
      m_onCluster(checkBox(u"The script is on the JobManager's side"_s, "onCluster")),
      m_entryClass(lineEdit("entryClass", u"From the jar's manifest"_s)),
      m_arguments(codeEdit("arguments", u"--name \"a b\", quoted as in a shell"_s)),
      m_preview(codeEdit("argumentPreview")),
      m_parallelism(lineEdit("parallelism", u"The cluster's default"_s)),
      m_settings(codeEdit("settings", u"key: value, one a line"_s)),
      m_restorePath(lineEdit("restorePath", u"A savepoint or checkpoint; none for empty state"_s)),
      m_allowNonRestored(checkBox(u"Drop state that no operator claims"_s, "allowNonRestored"))
{
    m_preview->setReadOnly(true);
    m_preview->setFocusPolicy(Qt::ClickFocus);
    m_preview->setStyleSheet(u"background: transparent"_s);
    m_preview->setLineWrapMode(QPlainTextEdit::NoWrap);
    m_fields = form({{u"Jar"_s, withBrowse(m_jar, u"Choose a jar"_s, u"Jobs (*.jar *.py);;All files (*)"_s)},
                     {{}, m_onCluster},
                     {u"Entry class"_s, m_entryClass},
                     {u"Arguments"_s, m_arguments},
                     {u"Split as"_s, m_preview},
                     {u"Parallelism"_s, m_parallelism},
                     {u"Configuration"_s, m_settings},
                     {u"Restore from"_s, m_restorePath},
                     {{}, m_allowNonRestored}});
    setLayout(m_fields);
    m_fields->setRowVisible(m_onCluster, false);
    connect(m_jar, &QLineEdit::textChanged, this, [this](const QString& text) {
        m_fields->setRowVisible(m_onCluster, text.trimmed().endsWith(".py"_L1));
    });
    connect(m_onCluster, &QCheckBox::toggled, this, &SpecForm::changed);
    for (QLineEdit* line : {m_jar, m_entryClass, m_parallelism, m_restorePath}) {
        line->setAcceptDrops(false);
        connect(line, &QLineEdit::textChanged, this, &SpecForm::changed);
    }
    for (QPlainTextEdit* text : {m_arguments, m_preview, m_settings}) {
        text->setAcceptDrops(false);
        text->setMinimumHeight(46);
    }
    connect(m_arguments, &QPlainTextEdit::textChanged, this, &SpecForm::previewArguments);
    connect(m_settings, &QPlainTextEdit::textChanged, this, &SpecForm::changed);
    connect(m_allowNonRestored, &QCheckBox::toggled, this, &SpecForm::changed);
}

void SpecForm::previewArguments()
{
    const auto arguments = splitArguments(exactText(*m_arguments));
    QStringList lines;
    for (QString argument : arguments.value_or(QStringList()))
        lines << u"%1  [%2]"_s.arg(QString::number(lines.size() + 1), argument.replace(u'\n', u'↵'));
    m_preview->setPlainText(arguments ? lines.join(u'\n') : arguments.error().message);
    emit changed();
}

void SpecForm::setJar(const QString& path)
{
    m_jar->setText(path);
}

void SpecForm::setRestorePath(const QString& path)
{
    m_restorePath->setText(path);
}

void SpecForm::continueFrom(JobSpec kept)
{
    const QString name = std::exchange(kept.jar, m_jar->text()).section(u'/', -1);
    m_jar->setPlaceholderText(name.isEmpty() ? u"The job's jar or Python script"_s : name + ", as before"_L1);
    m_fields->setRowVisible(m_restorePath, false);
    setSpec(kept);
}

void SpecForm::setSpec(const JobSpec& spec)
{
    m_onCluster->setChecked(spec.isOnCluster);
    m_jar->setText(spec.jar);
    m_entryClass->setText(spec.entryClass);
    m_arguments->setPlainText(joinArguments(spec.arguments));
    m_parallelism->setText(spec.parallelism ? QString::number(*spec.parallelism) : QString());
    m_settings->setPlainText(formatSettings(spec.settings));
    m_restorePath->setText(spec.restorePath);
    m_allowNonRestored->setChecked(spec.allowNonRestoredState);
}

Result<JobSpec> SpecForm::spec() const
{
    JobSpec spec;
    spec.jar = m_jar->text().trimmed();
    spec.isOnCluster = spec.isPython() && m_onCluster->isChecked();
    spec.entryClass = m_entryClass->text().trimmed();
    spec.restorePath = m_restorePath->text().trimmed();
    spec.allowNonRestoredState = m_allowNonRestored->isChecked();
    const auto arguments = splitArguments(exactText(*m_arguments));
    TRY(arguments);
    spec.arguments = *arguments;
    const auto settings = parseSettings(exactText(*m_settings));
    TRY(settings);
    spec.settings = *settings;
    if (const QString text = m_parallelism->text().trimmed(); !text.isEmpty()) {
        const auto parallelism = parseParallelism(text);
        TRY(parallelism);
        spec.parallelism = *parallelism;
    }
    return spec;
}

} // namespace drey::ui
