<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>
  <files>
    <file>
      <source>${project.basedir}/../boardpool</source>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.build.directory}/boardpool.jar</source>
      <fileMode>0644</fileMode>
    </file>
  </files>
</assembly>
