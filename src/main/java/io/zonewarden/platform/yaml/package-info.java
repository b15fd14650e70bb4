/** YAML and JSON as people save it, read into Jackson trees that remember their lines. Start at {@link Source}. */
@NullMarked
package io.zonewarden.platform.yaml;

import org.jspecify.annotations.NullMarked;
