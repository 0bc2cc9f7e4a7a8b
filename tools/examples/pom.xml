<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.jrxe</groupId>
    <artifactId>jrxe-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>rxe-examples</artifactId>
  <description>The programs and tests that the documentation shows</description>

  <properties>
    <!-- Hosts are named after the parameters of their test. -->
    <maven.compiler.parameters>true</maven.compiler.parameters>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.jrxe</groupId>
      <artifactId>rxe-engine</artifactId>
    </dependency>
    <dependency>
      <groupId>io.jrxe</groupId>
      <artifactId>rxe-junit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.jrxe</groupId>
      <artifactId>rxe-lab</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
