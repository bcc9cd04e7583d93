#pragma once

#include "core/store/Profile.h"

namespace drey {

using Profiles = std::vector<Profile>;

/// The saved profiles, in one YAML file. Every change reads the file afresh under a lock, so several Dreys can
/// share it, and a file that cannot be read is never written. These functions block: call them through
/// offload().
class ProfileStore
{
public:
    explicit ProfileStore(QString path) : m_path(std::move(path)) {}

    [[nodiscard]] Result<Profiles> load() const;

    /// Adds the profile, or replaces the one with its ID.
    [[nodiscard]] Result<> save(const Profile& profile) const;
    [[nodiscard]] Result<> remove(const QString& id) const;

    /// Writes the profiles with these names, or all, without IDs, and gives them.
    [[nodiscard]] Result<Profiles> exportTo(const QString& path, const QStringList& names = {}) const;
    /// Adds the file's profiles and gives them. One that is there already is passed over, and one whose name is
    /// taken gets a number.
    [[nodiscard]] Result<Profiles> importFrom(const QString& path) const;

private:
    Result<> change(const std::function<Result<>(Profiles&)>& edit) const;

    QString m_path;
};

/// The profile of that name, whatever its case.
Result<Profile> findProfile(const Profiles& profiles, const QString& name);

} // namespace drey
