#include "tests/chaos/JournalFile.h"

#include <QFile>
#include <QScopeGuard>
#include <QSqlError>
#include <QSqlQuery>

namespace drey::test {

Result<OperationRecords> readJournalFile(const QString& path)
{
    OperationRecords records;
    if (!QFile::exists(path))
        return records;
    const auto forget = qScopeGuard([&] { QSqlDatabase::removeDatabase(path); });
    QSqlDatabase database = QSqlDatabase::addDatabase(u"QSQLITE"_s, path);
    database.setDatabaseName(path);
    if (!database.open())
        return fail(ErrorKind::Io, database.lastError().text());
    if (!database.tables().contains("operations"_L1))
        return records;
    QSqlQuery query(database);
    if (!query.exec(
            u"SELECT id, kind, title, job_id, requested_at, ended_at, verdict, reason, "
            "(SELECT group_concat(text, char(10)) FROM steps WHERE operation_id = id) FROM operations ORDER BY requested_at"_s))
        return fail(ErrorKind::Io, query.lastError().text());
    while (query.next()) {
        const auto text = [&](int column) { return query.value(column).toString(); };
        OperationRecord& record = records.emplace_back();
        record.id = text(0);
        record.kind = text(1);
        record.title = text(2);
        record.job = JobId::orEmpty(text(3));
        record.requestedAt = fromEpochMs(text(4).toLongLong());
        record.endedAt = fromEpochMs(text(5).toLongLong());
        for (const Verdict verdict : {Verdict::Converged, Verdict::Failed, Verdict::Refused})
            record.verdict = verdictName(verdict) == text(6) ? verdict : record.verdict;
        record.reason = text(7);
        for (const QString& step : text(8).split(u'\n', Qt::SkipEmptyParts))
            record.steps.push_back({{}, step});
    }
    return records;
}

} // namespace drey::test
