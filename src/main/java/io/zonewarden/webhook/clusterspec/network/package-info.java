/** Addresses and ranges, and the rules on them that every kind of spec shares. No name is ever resolved. */
@NullMarked
package io.zonewarden.webhook.clusterspec.network;

import org.jspecify.annotations.NullMarked;
