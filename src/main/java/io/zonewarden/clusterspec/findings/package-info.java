/** Rule ids, findings and severities. */
@NullMarked
package io.zonewarden.clusterspec.findings;

import org.jspecify.annotations.NullMarked;
