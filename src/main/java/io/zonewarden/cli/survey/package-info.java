/** The command survey. */
@NullMarked
package io.zonewarden.cli.survey;

import org.jspecify.annotations.NullMarked;
