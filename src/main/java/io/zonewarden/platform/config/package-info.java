/** The environment variables that configure the service. */
@NullMarked
package io.zonewarden.platform.config;

import org.jspecify.annotations.NullMarked;
