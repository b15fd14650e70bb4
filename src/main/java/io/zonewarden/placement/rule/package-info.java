/** The placement rule, as functions of values. */
@NullMarked
package io.zonewarden.placement.rule;

import org.jspecify.annotations.NullMarked;
