/** The environment variables that configure the service. */
@NullMarked
package io.zonewarden.config;

import org.jspecify.annotations.NullMarked;
