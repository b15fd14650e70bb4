/** The review of PlacementPolicies and FleetPolicies. */
@NullMarked
package io.zonewarden.webhook.policies;

import org.jspecify.annotations.NullMarked;
