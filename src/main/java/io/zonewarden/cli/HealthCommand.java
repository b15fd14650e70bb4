package io.zonewarden.cli;

import picocli.CommandLine.Command;

@Command(name = "health")
final class HealthCommand {}
