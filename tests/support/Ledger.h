#pragma once

#include "tests/support/HttpServer.h"
#include "tests/support/RealFlink.h"
#include "tests/support/Sandbox.h"

namespace drey::test {

/// A user who runs tests/jobs/StateJob.java, named "ledger", on a real cluster. Their Drey reaches it through a
/// proxy of their own.
class Ledger : public Sandbox
{
public:
    explicit Ledger(RealFlink& flink) : Sandbox(Pace()), proxy(flink.url()), jar(flink.stateJar()) {}

    [[nodiscard]] Exited drey(const QStringList& arguments) const;
    /// Fails the test unless it converges.
    [[nodiscard]] JobId submit(const QStringList& options = {}) const;
    /// Kills drey-cli when the cluster has answered a request that fits.
    void killAt(const QStringList& arguments, const std::function<bool(const Request&)>& fits);
    /// Resumes the one pending operation, and gives its verdict.
    [[nodiscard]] Exited resume() const;

    FaultProxy proxy;
    QString jar;
};

/// What `--plan` says of each operator, such as "Balance kept".
QStringList fatesIn(const Exited& planned);
/// Such as "blocker state-dropped", a line each.
QString checksIn(const Exited& planned);

} // namespace drey::test
