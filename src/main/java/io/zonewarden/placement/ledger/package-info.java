/** Reservations, which keep placement exact while admitted Machines are not stored yet. */
@NullMarked
package io.zonewarden.placement.ledger;

import org.jspecify.annotations.NullMarked;
