/** Lenient reading of Jackson trees. */
@NullMarked
package io.zonewarden.json;

import org.jspecify.annotations.NullMarked;
