package io.zonewarden.cli.check;

import io.zonewarden.platform.yaml.Position;
import io.zonewarden.webhook.clusterspec.findings.Finding;

/**
 * A finding, and where it was written.
 *
 * @param object such as "Cluster/prod"; "" for a Pharos file, and for a source that could not be read
 */
public record Diagnostic(String file, Position position, String object, Finding finding) {}
