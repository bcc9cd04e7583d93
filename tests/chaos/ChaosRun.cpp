#include "tests/chaos/ChaosRun.h"

#include "tests/support/Test.h"

#include <csignal>
#include <sys/resource.h>

namespace drey::test {

namespace {

constexpr int mostResumptions = 4;
constexpr Millis patience = 90s;

} // namespace

ChaosRun::ChaosRun(ChaosTarget target, quint32 seed)
    : m_target(std::move(target)),
      m_dice(seed),
      m_referee(m_target.url, m_sandbox.options.folders.data + "/drey.sqlite"_L1),
      m_proxy(m_target.url, m_dice.seed(), Pace().request / m_target.speed)
{
    // A child inherits this, and so sees a write beyond its limit fail, as on a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
    if (m_target.jar.isEmpty())
        m_target.jar = m_sandbox.jar();
    m_proxy.arriving = [this](const Request& request) { return onRequest(request); };
    m_profile.id = randomId();
    m_profile.name = u"chaos"_s;
    m_profile.url = m_proxy.url();
}

QString ChaosRun::play()
{
    for (int commands = 4 + m_dice.below(3); commands > 0 && m_referee.fouls.isEmpty(); --commands) {
        carryOut(nextCommand());
        const auto alive = m_referee.aliveJobs();
        m_job = alive.empty() ? m_job : alive.front().id;
        if (alive.empty() && m_target.forgetJobs && m_dice.chance(30)) {
            m_story << u"The cluster forgets its jobs"_s;
            m_target.forgetJobs();
        }
    }
    m_referee.tally[u"faulty exchanges"_s] += m_proxy.faults;
    if (m_referee.fouls.isEmpty())
        return {};
    return u"%1\n\n%2\n\n%3"_s.arg(m_referee.fouls.join(u'\n'), m_story.join(u'\n'), m_referee.story());
}

QStringList ChaosRun::nextCommand()
{
    const QString job = m_job.text();
    const QString size = u"all=%1"_s.arg(1 + m_dice.below(4));
    if (m_job.isEmpty())
        return {"submit", m_target.jar};
    if (m_referee.aliveJobs().empty() && m_dice.chance(85))
        return {"recover", job};
    const QList<QStringList> commands{{"rescale", job, size},
                                      {"rescale", job, size},
                                      {"rescale", job, size, "--restart"},
                                      {"checkpoint", job},
                                      {"savepoint", job},
                                      {"stop", job},
                                      {"stop", job},
                                      {"cancel", job},
                                      {"cancel", job},
                                      {"recover", job},
                                      {"upgrade", job, m_target.jar},
                                      {"upgrade", job, m_target.jar, "--", "--crash-while", m_target.jar},
                                      {"upgrade", job, m_target.jar, "--", "--unknown", "argument"}};
    return commands[m_dice.below(commands.size())];
}

ChaosRun::Mishap ChaosRun::anyMishap()
{
    return m_dice.chance(50) ? Mishap::None : m_dice.chance(70) ? Mishap::Kill : Mishap::FullDisk;
}

void ChaosRun::setReadOnly(bool isReadOnly)
{
    m_profile.readOnly = isReadOnly;
    if (const auto saved = ProfileStore(m_sandbox.options.folders.config + "/profiles.yaml"_L1).save(m_profile);
        !saved)
        m_referee.foul(saved.error().message);
}

void ChaosRun::carryOut(const QStringList& command)
{
    m_referee.begin(command);
    m_proxy.faultPercent = std::array{0, 3, 8, 15}.at(static_cast<size_t>(m_dice.below(4)));
    setReadOnly(m_dice.chance(5));
    // Two people on call may have the same idea.
    runProcesses(command, command.first() == "recover"_L1 && m_dice.chance(30) ? 2 : 1, anyMishap());
    for (int resumptions = 1; m_referee.hasPending(); ++resumptions) {
        if (resumptions > mostResumptions)
            return m_referee.foul(u"An operation never ends"_s);
        const bool isLast = resumptions == mostResumptions;
        m_proxy.faultPercent = isLast ? 0 : m_proxy.faultPercent;
        setReadOnly(!isLast && m_dice.chance(10));
        runProcesses({"operations", "resume"}, 1, isLast ? Mishap::None : anyMishap());
    }
    eventually([this] { return !m_proxy.isBusy(); }, patience);
    m_referee.checkAftermath();
}

void ChaosRun::runProcesses(const QStringList& command, int copies, Mishap mishap)
{
    m_mishap = mishap;
    // Half of the mishaps come with a write, where they can do the most harm.
    m_requestsToMishap = m_dice.chance(50) ? 1 + m_dice.below(30) : -1;
    m_story << u"%1 × %2%3"_s.arg(copies).arg(command.join(u' '),
                                              m_profile.readOnly ? u" (read-only)"_s : QString());
    const QStringList common{QString::number(m_target.speed), "--profile", m_profile.name, "--timeout",
                             QString::number(patience / 2s)};
    while (std::ssize(m_processes) < copies)
        launch(*m_processes.emplace_back().get(), m_sandbox.command(u"drey-quick-cli"_s, common + command));
    const auto hasEnded = [](const ChildProcess& each) { return each->state() == QProcess::NotRunning; };
    Alarm alarm;
    const QObject context;
    for (const ChildProcess& process : m_processes)
        QObject::connect(process.get(), &QProcess::finished, &context, [&] { alarm.ring(); });
    for (const Instant end = now() + patience; now() < end && !std::ranges::all_of(m_processes, hasEnded);)
        wait(alarm.wait(1s));
    m_striking = {};
    m_referee.checkVerdicts();
    for (const ChildProcess& process : m_processes) {
        const QString output = QString::fromUtf8(process->readAll()).trimmed();
        m_story << "  "_L1 + output.section(u'\n', -1);
        const bool isOrderly = process->exitStatus() == QProcess::NormalExit ? process->exitCode() <= 3
                                                                             : process->exitCode() == SIGKILL;
        if (!hasEnded(process) || !isOrderly)
            m_referee.foul("Drey hung or crashed: "_L1 + output);
    }
    m_processes.clear();
    m_mishap = Mishap::None;
    // What a killed process had just sent belongs to the profile as it was.
    pass(10ms);
}

Task<> ChaosRun::onRequest(Request request)
{
    const bool isWrite = request.method != "GET";
    if (m_mishap != Mishap::None &&
        (m_requestsToMishap < 0 ? isWrite && m_dice.chance(50) : --m_requestsToMishap == 0))
        restart(m_striking,
                strike(std::exchange(m_mishap, Mishap::None), m_dice.upTo(Pace().observe / m_target.speed)));
    if (isWrite)
        AWAIT(m_referee.seeWrite(request, m_profile.readOnly));
}

Task<> ChaosRun::strike(Mishap mishap, Millis after)
{
    AWAIT(delay(after));
    const auto process = static_cast<pid_t>(m_processes.front()->processId());
    if (process <= 0)
        co_return;
    const QString name = mishap == Mishap::Kill ? u"kills"_s : u"full disks"_s;
    m_story << "  "_L1 + name;
    ++m_referee.tally[name];
    // A limit within the journal lets some pages of a transaction through, and not others.
    const auto size = static_cast<rlim_t>(m_dice.below(64 << 10));
    const rlimit limit{size, size};
    if (mishap == Mishap::Kill)
        m_processes.front()->kill();
    else
        prlimit(process, RLIMIT_FSIZE, &limit, nullptr);
}

} // namespace drey::test
