/** Every removal of a Machine: proposers decide, one budget limits them, and one executor records and acts. */
@NullMarked
package io.zonewarden.resilience.disruption;

import org.jspecify.annotations.NullMarked;
