<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>release</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <files>
    <file>
      <source>zonewarden</source>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>zonewarden</source>
      <destName>kubectl-zonewarden</destName>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/sbom.cdx.json</source>
    </file>
  </files>
  <fileSets>
    <fileSet>
      <directory>${project.build.directory}/quarkus-app</directory>
      <outputDirectory>lib</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>${project.basedir}</directory>
      <outputDirectory/>
      <includes>
        <include>CHANGELOG.md</include>
        <include>LICENSE</include>
        <include>README.md</include>
        <!-- The script alone: it writes private keys beside itself. -->
        <include>certs/generate.sh</include>
        <include>docs/**</include>
        <include>k8s/**</include>
        <include>native/README.md</include>
      </includes>
      <excludes>
        <!-- The playground runs from a clone's tests. -->
        <exclude>k8s/playground/**</exclude>
        <exclude>**/*.key</exclude>
        <exclude>**/*.crt</exclude>
      </excludes>
    </fileSet>
  </fileSets>
</assembly>
