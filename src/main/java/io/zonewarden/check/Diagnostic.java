package io.zonewarden.check;

import io.zonewarden.clusterspec.findings.Finding;
import io.zonewarden.manifest.Position;

/**
 * A finding, and where it was written.
 *
 * @param object such as "Cluster/prod"; "" for a Pharos file, and for a source that could not be read
 */
public record Diagnostic(String file, Position position, String object, Finding finding) {}
