#pragma once

#include "core/platform/Cluster.h"
#include "core/tls/Store.h"
#include "ui/tables/Table.h"
#include "ui/widgets/Notice.h"

class QPlainTextEdit;

namespace drey::ui {

/// The certificates in a file or a Kubernetes Secret.
class StoreView : public QWidget
{
public:
    /// `cluster` gives the one in whose context a Secret is looked for.
    explicit StoreView(std::function<ClusterPtr()> cluster);

private:
    Task<> inspect();
    void showDetail(const QString& key);

    std::function<ClusterPtr()> m_cluster;
    QLineEdit* m_location;
    QLineEdit* m_password;
    Notice* m_status;
    Table* m_table;
    QPlainTextEdit* m_detail;
    Store m_store;
    Task<> m_reading;
};

} // namespace drey::ui
