<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.drey.Drey</id>
  <name>Drey</name>
  <summary>Watch, rescale and recover Apache Flink jobs</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-only</project_license>
  <description>
    <p>
      Drey is a console for the engineer on call for Apache Flink. It watches the jobs of plain, Kubernetes and YARN
      clusters, submits, rescales, upgrades and recovers them, and rotates their certificates.
    </p>
    <p>It shows the plan of each change, records it, applies it, and watches the cluster until it can give a verdict.</p>
  </description>
  <launchable type="desktop-id">app.drey.Drey.desktop</launchable>
  <provides>
    <binary>drey</binary>
    <binary>drey-cli</binary>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
