#pragma once

#include "tests/support/Dice.h"
#include "tests/support/FakeFlink.h"

#include <QTemporaryDir>

namespace drey::test {

/// A session cluster that moves by itself, each step after a random while: jobs start, checkpoint, rescale,
/// write savepoints and end. Some savepoints fail, and some rescales find their slots taken. Like the sample
/// job, a job with `--crash-while` keeps failing, and one with any other argument fails in main().
class ModelFlink : public FakeFlink
{
public:
    explicit ModelFlink(quint32 seed);

    /// As after a restart of the JobManager: only the files are left.
    void forgetJobs();

protected:
    Task<Reply> answer(Request request) override;

private:
    struct Life {
        Job* job;
        int nextNumber;
        bool crashes;
        int failures = 0;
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

    Dice m_dice;
    QTemporaryDir m_folder;
    QHash<QString, int> m_numbers; ///< Of every point, by its path.
    std::map<JobId, Life> m_lives;
    std::optional<TaskScope> m_moves{std::in_place};
};

} // namespace drey::test
