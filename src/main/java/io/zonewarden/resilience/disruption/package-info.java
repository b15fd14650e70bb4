/** Every removal of a Machine, in one pipeline: candidates, eligibility, budget, commands. Start at {@link Planner}. */
@NullMarked
package io.zonewarden.resilience.disruption;

import org.jspecify.annotations.NullMarked;
