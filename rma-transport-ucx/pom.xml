<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.rma4j</groupId>
    <artifactId>rma4j</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>rma-transport-ucx</artifactId>
  <name>rma-transport-ucx</name>
  <description>The transport of rma4j over UCX, for InfiniBand and RoCE.</description>

  <properties>
    <!-- The UCX that the tests use. They are skipped if it is missing. -->
    <ucx.library>libucp.so.0</ucx.library>
    <!-- The tests that run: this module's own, and the part of the behaviour suite that bears most on a transport. -->
    <ucx.tests>Ucx*Test,OrderTest,ClosingTest,FailuresTest,WindowErrorsTest</ucx.tests>
    <ucx.transports>ucx</ucx.transports>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.rma4j</groupId>
      <artifactId>rma-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.rma4j</groupId>
      <artifactId>rma-core</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.rma4j</groupId>
      <artifactId>rma-transport-shm</artifactId>
      <version>${project.version}</version>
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
          <includes>
            <include>${ucx.tests}</include>
          </includes>
          <argLine>--enable-native-access=ALL-UNNAMED</argLine>
          <systemPropertyVariables>
            <rma4j.transports>${ucx.transports}</rma4j.transports>
            <junit.jupiter.extensions.autodetection.enabled>true</junit.jupiter.extensions.autodetection.enabled>
          </systemPropertyVariables>
          <environmentVariables>
            <RMA_UCX_LIBRARY>${ucx.library}</RMA_UCX_LIBRARY>
            <UCX_TLS>tcp,self</UCX_TLS>
            <UCX_NET_DEVICES>lo</UCX_NET_DEVICES>
          </environmentVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Everything, on the system's UCX and on the one that .ci/run installs. This leaves out other modules' tests:
         ./rma test -Dquick -Pucx-all -DskipTests -pl rma-transport-ucx -am -->
    <profile>
      <id>ucx-all</id>
      <properties>
        <ucx.other>${user.home}/.cache/rma4j-peers/mpich/lib/libucp.so.0</ucx.other>
        <ucx.tests>*Test</ucx.tests>
        <ucx.transports>ucx shm,ucx</ucx.transports>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <skipTests>false</skipTests>
              <systemPropertyVariables>
                <rma4j.requireUcx>true</rma4j.requireUcx>
                <rma4j.allUcxTests>true</rma4j.allUcxTests>
              </systemPropertyVariables>
            </configuration>
            <executions>
              <execution>
                <id>other-ucx</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <reportNameSuffix>other-ucx</reportNameSuffix>
                  <environmentVariables>
                    <RMA_UCX_LIBRARY>${ucx.other}</RMA_UCX_LIBRARY>
                  </environmentVariables>
                </configuration>
              </execution>
              <!-- Every contiguous put and get of more than one long is UCX's own, which its TCP emulates. -->
              <execution>
                <id>all-by-rdma</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <reportNameSuffix>all-by-rdma</reportNameSuffix>
                  <excludes>
                    <exclude>Ucx*Test</exclude>
                  </excludes>
                  <systemPropertyVariables>
                    <rma4j.transports>ucx-emulated shm,ucx-emulated</rma4j.transports>
                  </systemPropertyVariables>
                  <environmentVariables>
                    <RMA_UCX_LIBRARY>${ucx.other}</RMA_UCX_LIBRARY>
                    <RMA_UCX_RDMA_THRESHOLD>9</RMA_UCX_RDMA_THRESHOLD>
                  </environmentVariables>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
