/** Whether an install works, checked from outside with the user's own credentials. */
@NullMarked
package io.zonewarden.cli.doctor;

import org.jspecify.annotations.NullMarked;
