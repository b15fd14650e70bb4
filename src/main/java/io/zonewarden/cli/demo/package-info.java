/** The command demo. */
@NullMarked
package io.zonewarden.cli.demo;

import org.jspecify.annotations.NullMarked;
