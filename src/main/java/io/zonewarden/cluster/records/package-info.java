/** What we remember about each Cluster, and how it is stored. */
@NullMarked
package io.zonewarden.cluster.records;

import org.jspecify.annotations.NullMarked;
