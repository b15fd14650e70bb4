/** A kube-scheduler extender, so that a workload cluster's pods follow the decisions made for its Machines. */
@NullMarked
package io.zonewarden.scheduler;

import org.jspecify.annotations.NullMarked;
