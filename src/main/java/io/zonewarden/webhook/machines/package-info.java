/** The reviews of Machines. */
@NullMarked
package io.zonewarden.webhook.machines;

import org.jspecify.annotations.NullMarked;
