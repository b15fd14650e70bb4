/** The admission rules, offline: documents in, diagnostics out. */
@NullMarked
package io.zonewarden.cli.check;

import org.jspecify.annotations.NullMarked;
