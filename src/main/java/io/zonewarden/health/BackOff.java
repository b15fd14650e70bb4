package io.zonewarden.health;

import java.time.Instant;

/**
 * A domain that has been failing one Cluster. Placement avoids it before {@code until}. From then on it is on trial:
 * placement lets one Machine try it, and avoids it again until the back-off is lifted or renewed.
 *
 * @param strikes how often in a row it has backed off, from 1
 */
public record BackOff(String domain, Instant until, int strikes, String reason) {}
