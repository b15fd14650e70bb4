/** The rules for a Pharos {@code cluster.yml}. */
@NullMarked
package io.zonewarden.clusterspec.pharos;

import org.jspecify.annotations.NullMarked;
