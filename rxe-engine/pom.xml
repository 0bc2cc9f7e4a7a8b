<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.jrxe</groupId>
    <artifactId>jrxe-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>rxe-engine</artifactId>
  <description>The device: InfiniBand transport behind the verbs, on in-process and UDP fabrics</description>

  <dependencies>
    <dependency>
      <groupId>io.jrxe</groupId>
      <artifactId>rxe-wire</artifactId>
    </dependency>
    <dependency>
      <groupId>io.jrxe</groupId>
      <artifactId>rxe-verbs-api</artifactId>
    </dependency>
    <dependency>
      <groupId>org.agrona</groupId>
      <artifactId>agrona</artifactId>
    </dependency>
    <dependency>
      <groupId>net.java.dev.jna</groupId>
      <artifactId>jna</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport-classes-epoll</artifactId>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport-native-epoll</artifactId>
      <classifier>linux-x86_64</classifier>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-transport-native-epoll</artifactId>
      <classifier>linux-aarch_64</classifier>
    </dependency>
  </dependencies>

  <profiles>
    <!-- mvn test -Pmutation -pl rxe-engine -am; the report is in target/pit-reports. -->
    <profile>
      <id>mutation</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.pitest</groupId>
            <artifactId>pitest-maven</artifactId>
            <version>1.30.2</version>
            <dependencies>
              <dependency>
                <groupId>org.pitest</groupId>
                <artifactId>pitest-junit5-plugin</artifactId>
                <version>1.2.3</version>
              </dependency>
            </dependencies>
            <configuration>
              <targetClasses>
                <class>io.jrxe.engine.core.transport.Admission</class>
                <class>io.jrxe.engine.core.transport.Arbiter</class>
                <class>io.jrxe.engine.core.transport.port.Route</class>
                <class>io.jrxe.engine.core.transport.requester.Requester</class>
                <class>io.jrxe.engine.core.transport.requester.RequestBuilder</class>
                <class>io.jrxe.engine.core.transport.requester.Credits</class>
                <class>io.jrxe.engine.core.transport.completer.Completer</class>
                <class>io.jrxe.engine.core.transport.completer.Recovery</class>
                <class>io.jrxe.engine.core.transport.responder.Responder</class>
                <class>io.jrxe.engine.core.transport.responder.InboundMessage</class>
                <class>io.jrxe.engine.core.transport.responder.RequestExecutor</class>
                <class>io.jrxe.engine.core.transport.responder.RequestLengths</class>
                <class>io.jrxe.engine.core.transport.responder.ResponderRing</class>
                <class>io.jrxe.engine.core.transport.responder.ResponderSlot</class>
                <class>io.jrxe.engine.core.transport.responder.ResponseSender</class>
              </targetClasses>
              <targetTests>
                <test>io.jrxe.engine.transport.*</test>
              </targetTests>
              <excludedGroups>
                <group>slow</group>
              </excludedGroups>
              <mutationThreshold>90</mutationThreshold>
              <threads>1</threads>
              <!-- A timeout counts as a kill, so a cold JVM on a busy machine must not cause one. -->
              <timeoutConstant>15000</timeoutConstant>
              <!-- A mutant that sends for ever fills the packet log; this ends it soon. -->
              <jvmArgs>
                <arg>-Xmx256m</arg>
                <arg>-XX:+UseSerialGC</arg>
                <arg>-XX:TieredStopAtLevel=1</arg>
              </jvmArgs>
              <outputFormats>
                <format>HTML</format>
                <format>CSV</format>
              </outputFormats>
            </configuration>
            <executions>
              <execution>
                <phase>test</phase>
                <goals>
                  <goal>mutationCoverage</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
