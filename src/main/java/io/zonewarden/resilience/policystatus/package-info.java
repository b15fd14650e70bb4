/** What kubectl shows of policies and domains: each policy's status, and Events on a Cluster for its cordons. */
@NullMarked
package io.zonewarden.resilience.policystatus;

import org.jspecify.annotations.NullMarked;
