/** Rule ids, findings and severities. */
@NullMarked
package io.zonewarden.webhook.clusterspec.findings;

import org.jspecify.annotations.NullMarked;
