/** The command serve. */
@NullMarked
package io.zonewarden.cli.serve;

import org.jspecify.annotations.NullMarked;
