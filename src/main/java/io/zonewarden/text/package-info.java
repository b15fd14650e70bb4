/** Users' text, made safe to show. */
@NullMarked
package io.zonewarden.text;

import org.jspecify.annotations.NullMarked;
