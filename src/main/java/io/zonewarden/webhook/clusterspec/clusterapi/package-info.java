/** The rules for Cluster API's objects. */
@NullMarked
package io.zonewarden.webhook.clusterspec.clusterapi;

import org.jspecify.annotations.NullMarked;
