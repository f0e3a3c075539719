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
      <version>${netty.version}</version>
      <!-- The jar holds a private copy, so a user's build needs no Netty, and may have any. -->
      <optional>true</optional>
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
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Otherwise a second build would shade the jar that the first has shaded. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.2</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <minimizeJar>true</minimizeJar>
              <artifactSet>
                <includes>
                  <include>io.netty:netty-common</include>
                  <include>io.netty:netty-transport</include>
                </includes>
              </artifactSet>
              <filters>
                <filter>
                  <artifact>io.netty:*</artifact>
                  <excludes>
                    <exclude>META-INF/**</exclude>
                  </excludes>
                </filter>
                <filter>
                  <artifact>io.rma4j:*</artifact>
                  <excludes>
                    <exclude>module-info.class</exclude>
                  </excludes>
                </filter>
              </filters>
              <relocations>
                <relocation>
                  <pattern>io.netty</pattern>
                  <shadedPattern>io.rma4j.transport.netty.shaded</shadedPattern>
                </relocation>
              </relocations>
              <transformers>
                <!-- The compiler's descriptor lists no packages, so it covers the copied ones as well. -->
                <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
                  <resource>module-info.class</resource>
                  <file>${project.build.outputDirectory}/module-info.class</file>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- This runs the behaviour suite, from the test jar of rma-core. -->
          <dependenciesToScan>io.rma4j:rma-core:test-jar:tests</dependenciesToScan>
          <!-- rma-core and rma-transport-shm run the suite with the optimising compiler, which would only cost time here. -->
          <argLine>-XX:TieredStopAtLevel=1</argLine>
          <systemPropertyVariables>
            <rma4j.transports>tcp</rma4j.transports>
          </systemPropertyVariables>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
