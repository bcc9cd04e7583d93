#include "core/base/Files.h"
#include "core/base/Format.h"
#include "core/base/Redaction.h"
#include "core/report/Report.h"

#include <QAbstractTextDocumentLayout>
#include <QBuffer>
#include <QFileInfo>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QPdfWriter>
#include <QTextBlock>
#include <QTextCursor>
#include <QTextDocument>

#include <cmath>

namespace drey {

namespace {

/// In the order of Measure.
const QStringList measureNames{u"state"_s,        u"wanted"_s,       u"running"_s,
                               u"recordsIn"_s,    u"recordsOut"_s,   u"busy"_s,
                               u"backPressure"_s, u"checkpointMs"_s, u"checkpointBytes"_s};

QStringList columnsOf(const Report::Table& table)
{
    return table.columns.isEmpty() ? QStringList{u"Name"_s, u"Value"_s} : table.columns;
}

QString csvLine(const QStringList& cells)
{
    QStringList quoted;
    for (const QString& cell : cells) {
        QString text = scrub(cell);
        // A spreadsheet would run it as a formula, quoted or not.
        if (!text.trimmed().isEmpty() && u"=+-@"_s.contains(text.trimmed().front()))
            text.prepend(u'\'');
        quoted << u'"' + text.replace(u'"', "\"\""_L1) + u'"';
    }
    return quoted.join(u',') + "\r\n"_L1;
}

QByteArray toCsv(const Report& report)
{
    QString csv(QChar::ByteOrderMark);
    for (const Report::Table& table : report.tables) {
        for (const QStringList& row : QList<QStringList>{columnsOf(table)} + table.rows)
            csv += csvLine(QStringList{table.heading} + row);
    }
    if (!report.figures.points.empty())
        csv += csvLine(QStringList{u"Samples"_s, u"at"_s} + measureNames);
    for (const StoredFigures::Point& point : report.figures.points) {
        QStringList cells{u"Samples"_s, formatIso(point.at)};
        for (const float value : point.figures.values)
            cells << (std::isnan(value) ? QString() : QString::number(value, 'g', 7));
        csv += csvLine(cells);
    }
    return csv.toUtf8();
}

QByteArray toJson(const Report& report)
{
    QJsonObject tables;
    for (const Report::Table& table : report.tables) {
        QJsonArray rows;
        for (const QStringList& row : table.rows) {
            QJsonObject cells;
            for (qsizetype index = 0; index < row.size(); ++index)
                cells[columnsOf(table).at(index)] = scrub(row[index]);
            rows << cells;
        }
        tables[table.heading] = rows;
    }
    QJsonArray samples;
    for (const StoredFigures::Point& point : report.figures.points) {
        QJsonObject sample{{"at", formatIso(point.at)}};
        for (qsizetype index = 0; index < measureNames.size(); ++index) {
            const float value = point.figures[static_cast<Measure>(index)];
            sample[measureNames[index]] = std::isnan(value) ? QJsonValue() : QJsonValue(double{value});
        }
        samples << sample;
    }
    return QJsonDocument(QJsonObject{{"title", scrub(report.title)},
                                     {"from", formatIso(report.from)},
                                     {"to", formatIso(report.to)},
                                     {"madeAt", formatIso(report.madeAt)},
                                     {"tables", tables},
                                     {"samples", samples}})
        .toJson();
}

QByteArray toPdf(const Report& report)
{
    QBuffer file;
    file.open(QIODevice::WriteOnly);
    QPdfWriter writer(&file);
    writer.setTitle(scrub(report.title));
    writer.setCreator(u"Drey"_s);
    writer.setPageSize(QPageSize::A4);
    writer.setPageMargins({14, 14, 14, 14}, QPageLayout::Millimeter);
    writer.setResolution(96);
    QTextDocument document;
    document.setHtml(toHtml(report));
    document.setPageSize(writer.pageLayout().paintRectPixels(96).size());
    // A heading needs room under it for a row of charts.
    constexpr double leastRoom = 220;
    const double pageHeight = document.pageSize().height();
    for (QTextBlock block = document.begin(); block.isValid(); block = block.next()) {
        QTextBlockFormat format = block.blockFormat();
        if (format.headingLevel() == 2 && std::fmod(document.documentLayout()->blockBoundingRect(block).top(),
                                                    pageHeight) > pageHeight - leastRoom) {
            format.setPageBreakPolicy(QTextFormat::PageBreak_AlwaysBefore);
            QTextCursor(block).setBlockFormat(format);
        }
    }
    document.print(&writer);
    return file.data();
}

} // namespace

Result<ReportFormat> reportFormatOf(const QString& path)
{
    const qsizetype index =
        QStringList{u"pdf"_s, u"html"_s, u"csv"_s, u"json"_s}.indexOf(QFileInfo(path).suffix().toLower());
    if (index < 0)
        return fail(ErrorKind::BadInput,
                    u"The file's name chooses the format. End it in .pdf, .html, .csv or .json."_s);
    return static_cast<ReportFormat>(index);
}

QByteArray render(const Report& report, ReportFormat format)
{
    using enum ReportFormat;
    return format == Pdf    ? toPdf(report)
           : format == Html ? toHtml(report).toUtf8()
           : format == Csv  ? toCsv(report)
                            : toJson(report);
}

Task<Result<>> exportReport(Report report, QString path)
{
    return offload([report = std::move(report), path = std::move(path)] {
        return reportFormatOf(path).and_then(
            [&](ReportFormat format) { return writeFile(path, render(report, format)); });
    });
}

} // namespace drey
