/** One value that describes a Cluster, and its loaders: from the caches, from a live read, and from a dump. */
@NullMarked
package io.zonewarden.cluster.state;

import org.jspecify.annotations.NullMarked;
