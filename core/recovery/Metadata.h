#pragma once

#include "core/base/Result.h"
#include "core/base/Time.h"

#include <QMap>

#include <optional>
#include <vector>

namespace drey {

/// What the `_metadata` file of a checkpoint or savepoint says.
struct Metadata {
    struct Operator {
        QString id;
        QString name; ///< Flink 2 writes these two.
        QString uid;
        int parallelism = 0;
        int maxParallelism = 0;
        /// Flink refuses to drop an operator that has any state handle, however small.
        bool hasState = false;
        qint64 size = 0;
    };

    int version = 0;
    qint64 id = 0;
    std::optional<bool> isSavepoint;
    bool usesChangelog = false;
    std::vector<Operator> operators;
    /// The state files, each with the least size that it must have.
    QMap<QString, qint64> files;
    /// Of `_metadata` itself, where it was read from a storage.
    qint64 ownSize = 0;
    std::optional<Instant> writtenAt;
};

inline constexpr qint64 largestMetadata = 256 << 20;

/// Reads format versions 3 to 6. `folder` completes relative paths. The error is Unsupported for any other
/// version, and BadInput for a file that Flink could not read either.
Result<Metadata> parseMetadata(const QByteArray& bytes, const QString& folder);

} // namespace drey
