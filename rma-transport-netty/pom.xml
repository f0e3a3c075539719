<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rma4j</groupId>
    <artifactId>rma4j</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>rma-transport-netty</artifactId>
  <name>rma-transport-netty</name>
  <description>The TCP transport of rma4j.</description>

  <dependencies>
    <dependency>
      <groupId>io.rma4j</groupId>
      <artifactId>rma-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport</artifactId>
      <version>4.2.21.Final</version>
    </dependency>
    <dependency>
      <groupId>io.rma4j</groupId>
      <artifactId>rma-core</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- This runs the behaviour suite, from the test jar of rma-core. -->
          <dependenciesToScan>io.rma4j:rma-core:test-jar:tests</dependenciesToScan>
          <systemPropertyVariables>
            <rma4j.transports>tcp</rma4j.transports>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
