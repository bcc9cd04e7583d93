#pragma once

#include "tests/support/Dice.h"
#include "tests/support/ReloadingFlink.h"

#include <QTemporaryDir>

namespace drey::test {

/// A session cluster that moves by itself, each step after a random while: jobs start, checkpoint, rescale,
/// write savepoints and end. Some savepoints fail, and some rescales find their slots taken. Like
/// StateJob, a job takes `--name`, `--open-ms`, `--crash-while` and some `--set`, and fails in main() on
/// `--unknown`.
class ModelFlink : public ReloadingFlink
{
public:
    /// `stores` is the folder with its key store and its trust store.
    ModelFlink(quint32 seed, const QString& stores, bool hasHighAvailability);

    /// Only the files are left. With high availability, the living jobs come back after a while.
    Task<> restart();

protected:
    Task<Reply> answer(Request request) override;

private:
    struct Life {
        Job* job;
        int nextNumber;
        bool crashes;
        QString folder; ///< Of its checkpoints.
        bool usesChangelog;
        bool claims;
        Millis opensFor;
        QList<Instant> failures = {};               ///< Newest first.
        QList<QJsonObject> points = {};             ///< Newest first.
        QHash<QString, QJsonObject> triggered = {}; ///< Empty while it is being written.
    };

    Task<Reply> runJar(Request request);
    std::optional<Reply> answerFor(Life& life, const Request& request);
    Task<> live(Life* life);
    Task<> cancel(Job* job);
    Task<> rescale(Job* job);
    Task<> snapshot(Life* life, QString trigger, QString kind);
    QJsonObject writePoint(Life& life, bool isSavepoint);
    [[nodiscard]] QJsonObject statsOf(const Life& life) const;

    bool m_isDown = false;
    Dice m_dice;
    QTemporaryDir m_folder;
    QHash<QString, int> m_numbers; ///< Of every point, by its path.
    std::map<JobId, Life> m_lives;
    std::optional<TaskScope> m_moves{std::in_place};
};

} // namespace drey::test
