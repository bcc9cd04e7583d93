#include "core/recovery/RestorePoint.h"

#include "core/base/Async.h"
#include "core/base/FanOut.h"
#include "core/base/Format.h"

namespace drey {

namespace {

constexpr size_t requestsAtOnce = 6;
constexpr qsizetype mostFilesChecked = 5000;
constexpr size_t mostPointsChecked = 200;

struct FileFindings {
    QStringList missing;
    qsizetype found = 0;
    QString obstacle;
};

Task<> checkFile(StoragePtr storage, QString path, qint64 leastSize, FileFindings* findings)
{
    // One missing file settles it, and a store that fails for one fails for all.
    if (!findings->missing.isEmpty() || !findings->obstacle.isEmpty())
        co_return;
    const auto entry = AWAIT(storage->stat(StatePath(path)));
    if (!entry && entry.error().kind == ErrorKind::NotFound)
        findings->missing << u"The state file %1 is missing."_s.arg(path);
    else if (!entry)
        findings->obstacle = entry.error().message;
    else if (entry->size.value_or(leastSize) < leastSize)
        findings->missing << u"The state file %1 is cut off: it has %2 of %3 bytes."_s.arg(
            path, QString::number(*entry->size), QString::number(leastSize));
    else
        ++findings->found;
}

Task<> checkFiles(RestorePoint* point, StoragePtr storage, QMap<QString, qint64> files)
{
    const QStringList paths = files.keys().mid(0, mostFilesChecked);
    FileFindings findings;
    AWAIT(fanOut(static_cast<size_t>(paths.size()), requestsAtOnce, [&](size_t index) {
        const QString& path = paths[static_cast<qsizetype>(index)];
        return checkFile(storage, path, files[path], &findings);
    }));
    point->status = RestorePoint::Status::Usable;
    if (!findings.missing.isEmpty()) {
        point->status = RestorePoint::Status::Unusable;
        point->reason = *std::ranges::min_element(findings.missing);
    } else if (!findings.obstacle.isEmpty()) {
        point->status = RestorePoint::Status::NotChecked;
        point->reason = "_metadata is whole, but its state files were not checked. "_L1 + findings.obstacle;
    } else if (files.isEmpty()) {
        point->reason = u"_metadata is whole and holds all the state. The state's content was not checked."_s;
    } else {
        const QString rest = files.size() > paths.size()
                                 ? u" %1 more were not looked for."_s.arg(files.size() - paths.size())
                                 : QString();
        point->reason =
            u"_metadata is whole, and %1 found at full size.%2 Their content was not checked."_s.arg(
                countOf(findings.found, u"state file"_s) + (findings.found == 1 ? u" was"_s : u" were"_s),
                rest);
    }
}

Task<> scanInto(QString folder, StoragePtr storage, Result<RestorePoints>* result)
{
    *result = AWAIT(scanFolder(folder, storage));
}

RestorePoints pointsAmong(const StorageEntries& entries, const QString& folder)
{
    RestorePoints points;
    for (const StorageEntry& entry : entries) {
        RestorePoint point = RestorePoint::at(folder + u'/' + entry.name, u"storage"_s);
        point.time = entry.modified;
        if (entry.isFolder && (point.id || point.isSavepoint))
            points.push_back(std::move(point));
    }
    std::ranges::sort(points, std::greater{},
                      [](const RestorePoint& point) { return std::pair(point.id, point.time); });
    return points;
}

} // namespace

RestorePoint RestorePoint::at(const QString& path, const QString& source)
{
    RestorePoint point;
    point.path = canonicalStatePath(path);
    const StatePath parts(point.path);
    point.job = parts.checkpointJob();
    point.id = parts.checkpointNumber();
    point.isSavepoint = !parts.savepointJobPrefix().isEmpty();
    point.sources << source;
    return point;
}

QString RestorePoint::name() const
{
    return (isSavepoint ? u"savepoint"_s : u"checkpoint"_s) + (id ? u" %1"_s.arg(*id) : QString());
}

QString RestorePoint::statusName() const
{
    return QStringList{u"not-checked"_s, u"usable"_s, u"unusable"_s}.at(static_cast<int>(status));
}

Task<> check(RestorePoint* point, StoragePtr storage)
{
    const StatePath file(point->path + "/_metadata"_L1);
    const auto entry = AWAIT(storage->stat(file));
    Result<QByteArray> bytes = entry.map([](const StorageEntry&) { return QByteArray(); });
    if (entry && entry->size > largestMetadata)
        bytes = fail(ErrorKind::Unsupported,
                     u"_metadata is larger than the limit of %1."_s.arg(formatBytes(largestMetadata)));
    else if (entry && entry->size != 0)
        bytes = AWAIT(storage->read(file, largestMetadata));
    if (!bytes) {
        const bool absent = bytes.error().kind == ErrorKind::NotFound;
        point->status = absent ? RestorePoint::Status::Unusable : RestorePoint::Status::NotChecked;
        point->reason = absent ? u"It has no _metadata: it never completed, or has been deleted."_s
                               : "Not checked. "_L1 + bytes.error().message;
        co_return;
    }
    if (point->sources == QStringList{u"storage"_s} || !point->time)
        point->time = entry->modified;
    const auto metadata =
        AWAIT(offload([content = *bytes, folder = point->path] { return parseMetadata(content, folder); }));
    if (!metadata) {
        const bool unknown = metadata.error().kind == ErrorKind::Unsupported;
        point->status = unknown ? RestorePoint::Status::NotChecked : RestorePoint::Status::Unusable;
        point->reason = (unknown ? u"Not checked. "_s : QString()) + metadata.error().message;
        co_return;
    }
    point->id = metadata->id;
    point->isSavepoint = metadata->isSavepoint.value_or(point->isSavepoint);
    point->operators = metadata->operators;
    point->size = bytes->size();
    for (const qint64 size : metadata->files)
        point->size = std::min(*point->size + size, 1LL << 61);
    AWAIT(checkFiles(point, storage, metadata->files));
}

Task<Result<RestorePoints>> scanFolder(QString folder, StoragePtr storage)
{
    const auto entries = AWAIT(storage->list(StatePath(folder)));
    if (!entries && entries.error().kind == ErrorKind::NotFound)
        co_return RestorePoints();
    CO_TRY(entries);
    co_return AWAIT(offload([listed = *entries, folder] { return pointsAmong(listed, folder); }));
}

Task<> checkNewest(RestorePoints* points, StoragePtr storage, size_t enough)
{
    size_t checked = 0;
    bool settled = false;
    for (RestorePoint& point : *points) {
        if (point.reason.isEmpty() && checked < (settled ? enough : mostPointsChecked)) {
            ++checked;
            AWAIT(check(&point, storage));
        } else if (point.reason.isEmpty()) {
            point.reason = u"Not checked, because it is among the older ones."_s;
        }
        settled = settled || (point.status != RestorePoint::Status::Unusable && point.passedOver.isEmpty());
    }
}

Task<Result<RestorePoints>> restorePointsAt(QString path, StoragePtr storage)
{
    constexpr size_t enough = 20;
    RestorePoint itself = RestorePoint::at(path, u"storage"_s);
    Result<StorageEntries> entries;
    if (!itself.id && !itself.isSavepoint)
        entries = AWAIT(storage->list(StatePath(itself.path)));
    CO_TRY(entries);
    if (itself.id || itself.isSavepoint ||
        std::ranges::count(*entries, u"_metadata"_s, &StorageEntry::name) > 0) {
        AWAIT(check(&itself, storage));
        co_return RestorePoints{itself};
    }

    // Numbers order the checkpoints of one job. Between jobs and savepoints only times do.
    const RestorePoints direct =
        AWAIT(offload([listed = *entries, folder = itself.path] { return pointsAmong(listed, folder); }));
    std::erase_if(*entries, [](const StorageEntry& entry) {
        return !entry.isFolder || JobId::orEmpty(entry.name).isEmpty();
    });
    std::vector<Result<RestorePoints>> groups(entries->size() + 1);
    AWAIT(fanOut(entries->size(), requestsAtOnce, [&](size_t index) {
        return scanInto(itself.path + u'/' + (*entries)[index].name, storage, &groups[index + 1]);
    }));
    for (const RestorePoint& point : direct)
        (point.isSavepoint ? groups.emplace_back() : groups.front())->push_back(point);
    for (const auto& group : groups)
        CO_TRY(group);
    std::erase_if(groups, [](const auto& group) { return group->empty(); });
    const auto byTime = [&groups] {
        const auto newest = [](const auto& group) {
            return std::ranges::max_element(*group, {}, &RestorePoint::time)->time;
        };
        std::ranges::stable_sort(groups, std::greater{}, newest);
    };
    byTime();
    AWAIT(fanOut(std::min(groups.size(), mostPointsChecked), requestsAtOnce, [&](size_t index) {
        return checkNewest(&*groups[index], storage, std::max<size_t>(1, 3 * enough / (groups.size() + 2)));
    }));
    byTime();
    RestorePoints points;
    for (auto& group : groups)
        std::ranges::move(*group, std::back_inserter(points));
    for (RestorePoint& point : points)
        point.reason =
            point.reason.isEmpty() ? u"Not checked, because the folder holds so many."_s : point.reason;
    co_return points;
}

} // namespace drey
