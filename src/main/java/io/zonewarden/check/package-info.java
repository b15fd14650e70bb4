/** The admission rules, offline: documents in, diagnostics out. */
@NullMarked
package io.zonewarden.check;

import org.jspecify.annotations.NullMarked;
