/** Users' text, made safe to show. */
@NullMarked
package io.zonewarden.platform.text;

import org.jspecify.annotations.NullMarked;
