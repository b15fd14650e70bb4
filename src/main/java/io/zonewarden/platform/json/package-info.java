/** Lenient reading of Jackson trees. */
@NullMarked
package io.zonewarden.platform.json;

import org.jspecify.annotations.NullMarked;
