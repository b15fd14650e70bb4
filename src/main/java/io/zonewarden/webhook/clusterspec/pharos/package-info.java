/** The rules for a Pharos {@code cluster.yml}. */
@NullMarked
package io.zonewarden.webhook.clusterspec.pharos;

import org.jspecify.annotations.NullMarked;
