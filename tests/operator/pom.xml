<!-- Names the release of the Apache operator that the tests run. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>app.drey</groupId>
  <artifactId>operator-under-test</artifactId>
  <version>1</version>
  <properties>
    <operator.version>1.7.0</operator.version>
  </properties>
  <dependencies>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-kubernetes-operator</artifactId>
      <version>${operator.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.flink</groupId>
      <artifactId>flink-kubernetes-standalone</artifactId>
      <version>${operator.version}</version>
    </dependency>
  </dependencies>
</project>
